import type { estypes } from "@elastic/elasticsearch";
import { NO_TIME } from "../../src/model/activity-classes.js";
import { MOST_CLASSES_ROLLED_UP, type RollUp } from "../../src/model/roll-up.js";
import { chunksOf } from "../store/batching.js";
import { type Query, withAny } from "../store/records.js";
import type { Counted } from "./aggregations.js";

/** With all their classes, these stay under the engine's 65,536 buckets. */
const COMPANIES_A_SEARCH = 250;
/** Numbering every id in the index after a refresh pays only where the numbers are used for this many. */
const MANY_COMPANIES = 400;

type Found = { companies: Counted<string, { classes: Counted<string, { latest: { value: number } }> }> };

/** Read from the very documents that a join would read, so they must be searchable. */
export async function rollUpsOf(
  companyIds: string[],
  searchActivity: (filter: Query, request: estypes.SearchRequest) => Promise<{ aggregations?: Found }>,
): Promise<(companyId: string) => RollUp> {
  const execution_hint = companyIds.length < MANY_COMPANIES ? ("map" as const) : ("global_ordinals" as const);
  const every = (field: string, size: number) => ({
    field,
    size,
    shard_size: size,
    execution_hint,
    collect_mode: "depth_first" as const,
  });
  const latest = { max: { field: "at", missing: NO_TIME, format: "epoch_millis" } };
  const classes = { terms: every("class", MOST_CLASSES_ROLLED_UP + 1), aggs: { latest } };
  const rollUps = new Map<string, RollUp>();
  for (const ids of chunksOf(companyIds, COMPANIES_A_SEARCH)) {
    const { aggregations } = await searchActivity(withAny("companyId", ids), {
      size: 0,
      aggs: { companies: { terms: every("companyId", ids.length), aggs: { classes } } },
    });
    for (const { key, classes } of aggregations?.companies.buckets ?? []) {
      const times = classes.buckets.map(({ key, latest }) => [key, latest.value]);
      rollUps.set(key, times.length > MOST_CLASSES_ROLLED_UP ? null : Object.fromEntries(times));
    }
  }
  return (id) => (rollUps.has(id) ? (rollUps.get(id) as RollUp) : {});
}
