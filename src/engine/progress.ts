import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { TransportRequestOptions } from "@elastic/elasticsearch";
import type { DerivingSetting } from "../model/kinds/workspace.js";
import { IncompleteError, refresh } from "./bulk.js";
import type { Engine } from "./client.js";
import { errorTypeOf } from "./failures.js";

// Each workspace has one document in `records` that says what the graph still lacks. A merge notes its debt there
// before it stores anything, so readers and workers learn of unfinished work from the engine alone.

export interface Debt {
  /** The records that it concerns were stored at this time or later. */
  since: number;
  /** While it names any, some documents may follow the old settings and some the new. */
  settings: DerivingSetting[];
}

export interface Progress {
  /** By the batch whose settling pays it. */
  debts: Record<string, Debt>;
  /** When a document next changes through time alone, as when an MRR period ends. */
  dueAt?: number;
  /** When the last work that had run late was finished. */
  caughtUpAt?: number;
  /** Changes whenever the workspace's part of the graph has. */
  revision?: string;
  /** Changes with its settings and custom fields, and with the index that answers. */
  schemaRevision?: string;
  /** The epoch with which the last round began. All that was written up to it is searchable. */
  epoch?: number;
  /** Changes when a copy of its documents has to be dropped: it holds someone erased, or cannot tell what it lacks. */
  copyRevision?: string;
  /** A digest of the custom keys and types that its records had then. */
  inventory?: string;
}

/** An ordinary write is searchable well within this time. */
export const LATE_AFTER_MS = 5000;
const MOST_WORKSPACES_LISTED = 1000;

/** Since when the graph has lacked something. It is in the future where nothing is owed yet. */
export const owedSince = ({ debts, dueAt = Infinity }: Progress): number =>
  Object.values(debts).reduce((earliest, { since }) => Math.min(earliest, since), dueAt);

/** The age of a debt that was noted by a clock far ahead cannot be told. */
export const isLate = (progress: Progress): boolean =>
  owedSince(progress) < Date.now() - LATE_AFTER_MS ||
  Object.values(progress.debts).some(({ since }) => since > Date.now() + LATE_AFTER_MS);

export const settingsOwed = (debts: Debt[]): DerivingSetting[] => [
  ...new Set(debts.flatMap(({ settings }) => settings)),
];

export const joinDebts = (debts: Debt[]): Debt => ({
  since: Math.min(Date.now(), ...debts.map(({ since }) => since)),
  settings: settingsOwed(debts),
});

const MARKER = "progress/";

async function readMarker({ client, names }: Engine, workspace: string, options?: TransportRequestOptions) {
  const request = { index: names.records, id: MARKER + workspace };
  const { _source, _seq_no, _primary_term } = await client.get<{ state: Progress }>(request, {
    ...options,
    ignore: [404],
  });
  const unchanged = _source ? { if_seq_no: _seq_no, if_primary_term: _primary_term } : { op_type: "create" as const };
  return { progress: _source?.state ?? { debts: {} }, replace: { ...request, ...unchanged, require_alias: true } };
}

export const readProgress = async (
  engine: Engine,
  workspace: string,
  options?: TransportRequestOptions,
): Promise<Progress> => (await readMarker(engine, workspace, options)).progress;

/** `revise` changes the progress in place, and runs again if another writer got there first. */
export async function reviseProgress<T>(
  engine: Engine,
  workspace: string,
  revise: (progress: Progress) => T,
): Promise<T> {
  for (;;) {
    const { progress, replace } = await readMarker(engine, workspace);
    const result = revise(progress);
    const since = owedSince(progress);
    const document = { state: progress, owedSince: Number.isFinite(since) ? since : undefined };
    try {
      await engine.client.index({ ...replace, document });
      return result;
    } catch (error) {
      if (errorTypeOf(error) !== "version_conflict_engine_exception") throw error;
    }
  }
}

/** Settings from which documents are derived are stored no sooner than this after their debt is noted. */
const SETTINGS_NOTICE_MS = 200;

/** A batch that is merged again keeps what its first attempt noted. */
export function openDebt(engine: Engine, workspace: string, batchId: string, debt: Debt): Promise<void> {
  return reviseProgress(engine, workspace, ({ debts }) => {
    debts[batchId] = joinDebts([debt, debts[batchId] ?? debt]);
  });
}

/** Once this is over, every read that has not seen the debt has ended, or will look again. */
export const giveNotice = (): Promise<void> => sleep(SETTINGS_NOTICE_MS);

/**
 * Runs a read, and gives a progress that shows any debt of settings which it may have met. That is fetched while the
 * engine is searching, which will do for a read that succeeds within the notice. Otherwise it is fetched afterwards.
 */
export async function withProgress<T>(
  read: () => Promise<T>,
  fetch: () => Promise<Progress>,
): Promise<[PromiseSettledResult<T>, Progress]> {
  const noticeEnds = performance.now() + SETTINGS_NOTICE_MS;
  const reading = Promise.allSettled([read()]);
  const beside = nextTurn().then(fetch);
  beside.catch(() => {});
  const [outcome] = await reading;
  if (outcome.status === "rejected" && outcome.reason?.code === "unavailable") throw outcome.reason;
  return [outcome, await (outcome.status === "fulfilled" && performance.now() < noticeEnds ? beside : fetch())];
}

export interface Written {
  changesSchema?: boolean;
  inventory?: string;
  epoch?: number;
  erases?: boolean;
}

/** Ends a round of writing, all of which must be searchable by now. `pay` takes away the debts that it has paid. */
export async function noteWritten(
  engine: Engine,
  workspace: string,
  { changesSchema, inventory, epoch, erases }: Written,
  pay: (debts: Progress["debts"]) => void = () => {},
): Promise<void> {
  const dueAt = await nextDue(engine, workspace);
  await reviseProgress(engine, workspace, (progress) => {
    if (isLate(progress)) progress.caughtUpAt = Date.now();
    pay(progress.debts);
    Object.assign(progress, { dueAt, revision: randomUUID() });
    // A round that a later one has overtaken wrote where copies no longer look.
    const isOvertaken = epoch !== undefined && epoch < (progress.epoch ?? 0);
    if (erases || isOvertaken) progress.copyRevision = progress.revision;
    progress.epoch = epoch ?? progress.epoch;
    if (changesSchema || inventory !== progress.inventory)
      Object.assign(progress, { inventory, schemaRevision: progress.revision });
  });
}

/** Of the documents that have a time at which they change. */
export const changingBy = (workspace: string, time?: number) => ({
  bool: { filter: [{ term: { workspace } }, { range: { changesAt: { gte: 0, lte: time, format: "epoch_millis" } } }] },
});

async function nextDue({ client, names }: Engine, workspace: string): Promise<number | undefined> {
  const { aggregations, timed_out } = await client.search<unknown, { first: { value: number | null } }>({
    index: names.graph,
    ignore_unavailable: true,
    allow_partial_search_results: false,
    size: 0,
    query: changingBy(workspace),
    aggs: { first: { min: { field: "changesAt" } } },
  });
  if (timed_out) throw new IncompleteError("A search timed out.");
  return aggregations?.first.value ?? undefined;
}

/** Those that have been owed something since `time` or earlier. */
export async function workspacesOwedSince(engine: Engine, time: number): Promise<string[]> {
  const index = engine.names.records;
  await refresh(engine, index);
  const query = { range: { owedSince: { lte: time } } };
  const { hits } = await engine.client.search({ index, query, size: MOST_WORKSPACES_LISTED, _source: false });
  return hits.hits.map(({ _id = "" }) => _id.slice(MARKER.length));
}
