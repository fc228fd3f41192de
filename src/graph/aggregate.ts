import type { Aggregation, Grouping } from "../filters/aggregation.js";
import { allOf, oneOfTerms, type Query } from "../filters/clauses.js";
import { type Metric, measuredField } from "../filters/metrics.js";
import { toQuery } from "../filters/query.js";
import { invalidArgument } from "../model/errors.js";
import type { Aggregations, Bucket } from "./buckets.js";
import { type Cell, cellPages, keysById } from "./cells.js";
import { type Key, levelOf } from "./group-levels.js";
import { type Group, Groups, sortGroups } from "./groups.js";
import { distinctField, metricAggregations } from "./tallies.js";
import type { Workspace } from "./workspace.js";

// The engine splits the records into cells, and they are gathered into groups here. A cell is finer than a group where
// a field is spelled in several ways, where ids are counted, and where a key is that of the customer or the company.

export const MAX_GROUPS = 10_000;
/** Every group is held in memory until `having` has judged it. */
export const MAX_GROUPS_BEFORE_HAVING = 100_000;

export interface Aggregated {
  /** Those that `having` keeps, in order. */
  groups: Group[];
  total: number;
  /** What a group of no records would hold. */
  empty: Group;
  /** For each metric, the records that it leaves out for lack of a value. */
  lacking: number[];
  /** For each field by which the engine split the records, how many lack it, and whether they all have one value. */
  splits: Map<string, { missing: number; isUniform: boolean }>;
}

type Split = Pick<Grouping, "field" | "interval">;

const splitOf = (grouping: Grouping): Split => (grouping.through ? { field: grouping.through.link } : grouping);

/** Each field once, however many groupings and metrics need it. */
function splitsOf({ groupings, metrics }: Aggregation): Split[] {
  const counted = metrics.flatMap((metric) => distinctField(metric) ?? []).map((field) => ({ field }));
  return [...new Map([...groupings.map(splitOf), ...counted].map((split) => [split.field.name, split])).values()];
}

export async function aggregate(workspace: Workspace, filter: Query[], aggregation: Aggregation): Promise<Aggregated> {
  const { objectType, groupings, metrics, having, zone } = aggregation;
  const splits = splitsOf(aggregation);
  const placeOf = (name?: string): number => splits.findIndex(({ field }) => field.name === name);
  const keyPlaces = groupings.map((grouping) => placeOf(splitOf(grouping).field.name));
  const idPlaces = metrics.map((metric) => placeOf(distinctField(metric)?.name));

  const levels = splits.map((split) => levelOf(split, zone));
  // With nothing to measure in it, the innermost cell of missing values is what the others leave of their parent.
  const lacksAmounts = splits.at(-1)?.field.name === "currency";
  const measuresNothing = metrics.every((metric) => lacksAmounts && measuredField(metric)?.unit === "cents");
  if (levels.length > 1 && measuresNothing) delete levels.at(-1)?.missing;

  const gathered = new Groups(aggregation);
  const seen = splits.map(() => ({ missing: 0, isUniform: true, first: undefined as Key | undefined }));
  let total = 0;
  const pages = cellPages(workspace, {
    objectType,
    filter,
    levels,
    figures: metricAggregations(metrics),
    // So that the first page shows when there are too many.
    pageSize: MAX_GROUPS + 1,
  });
  for await (const cells of pages) {
    const readers = await Promise.all(
      groupings.map((grouping, i) => keyReader(workspace, grouping, keyPlaces[i] as number, cells, zone)),
    );
    for (const { keys, bucket } of cells) {
      gathered.add(
        readers.map((read) => read(keys)),
        bucket,
        idPlaces.map((place) => keys[place]),
      );
      total += bucket.doc_count;
      for (const [i, split] of seen.entries()) {
        if (split.first === undefined) split.first = keys[i];
        if (keys[i] !== split.first) split.isUniform = false;
        if (keys[i] === null) split.missing += bucket.doc_count;
      }
    }
    if (having.length === 0) requireFewer(gathered.size, MAX_GROUPS, "groupBy", "makes", "Add filters or having");
    else requireFewer(gathered.size, MAX_GROUPS_BEFORE_HAVING, "groupBy", "gives having", "Add filters");
  }

  const empty = gathered.empty();
  const all = total === 0 && aggregation.askedGroupings === 0 ? [empty] : gathered.all();
  const kept = all.filter((group) => having.every(({ holds }) => holds(group)));
  requireFewer(kept.length, MAX_GROUPS, "having", "keeps", "Make it stricter, add filters");
  // Counting what is left out takes another pass over the records, which most sums are spared.
  const aggs = Object.assign({}, ...metrics.map((metric, i) => gathered.hasGaps(i) && lackingAggregation(metric, i)));
  const gaps = Object.keys(aggs).length > 0 ? await workspace.search(objectType, { filter, size: 0, aggs }) : undefined;
  return {
    groups: sortGroups(kept, aggregation.order),
    total,
    empty,
    lacking: metrics.map((_, i) => (gaps?.aggregations?.[`lacking${i}`] as Bucket | undefined)?.doc_count ?? 0),
    splits: new Map(seen.map((split, i) => [splits[i]?.field.name as string, split])),
  };
}

function requireFewer(count: number, limit: number, at: string, verb: string, advice: string): void {
  if (count <= limit) return;
  const problem = `${verb} more than ${limit.toLocaleString("en-US")} groups.`;
  throw invalidArgument(at, `${problem} ${advice}, or group by a coarser field or interval.`);
}

/** Gives a grouping's key for each of these cells. */
async function keyReader(
  workspace: Workspace,
  grouping: Grouping,
  place: number,
  cells: Cell[],
  zone: string,
): Promise<(keys: Key[]) => Key> {
  if (!grouping.through) return (keys) => keys[place] ?? null;
  const ids = [...new Set(cells.flatMap(({ keys }) => (keys[place] as string | null) ?? []))];
  const joined = await keysById(workspace, grouping.through.objectType, ids, levelOf(grouping, zone));
  return (keys) => joined.get(keys[place] ?? null) ?? null;
}

/** Counts the records that could have the value that a sum or an average is of, and have none. */
function lackingAggregation({ fn, field, filter }: Metric, position: number): Aggregations {
  if ((fn !== "sum" && fn !== "avg") || !field || field.always) return {};
  const clauses = [
    toQuery({ field, test: { kind: "present" }, not: true }),
    ...(field.kinds ? [oneOfTerms("kind", field.kinds)] : []),
    ...(filter ? [filter] : []),
  ];
  return { [`lacking${position}`]: { filter: allOf(clauses) } };
}
