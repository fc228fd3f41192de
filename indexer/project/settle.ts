import { setTimeout as sleep } from "node:timers/promises";
import {
  type Engine,
  type Generation,
  isLoading,
  listGenerations,
  noteWriting,
  noteWritten,
  readProgress,
} from "../../src/engine/index.js";
import { type Backlog, type BatchLabel, batchIdsOf, type Dirty, oldestThatFit } from "../queue/backlog.js";
import { type FailedRecord, FailedRecords } from "../queue/failed.js";
import type { Queues } from "../queue/queues.js";
import { groupBy } from "../store/batching.js";
import { dropLinks } from "../store/purge.js";
import { Records } from "../store/records.js";
import { Projection } from "./projection.js";
import { Settlement } from "./settlement.js";

const ROUND = { records: 50_000, bytes: Number.POSITIVE_INFINITY };

/** Totals are put off no further than this, however long an import runs. */
const PUT_OFF = { ms: 5 * 60_000, owners: 50_000 };

const MOST_WORKSPACES_AT_ONCE = 4;
const LOOK_AGAIN_MS = 100;

/**
 * Brings the graph up to date with everything that is dirty in a lane now, and gives those batches. Each workspace
 * has its own rounds, and one that becomes dirty meanwhile begins at once, so that none waits for another's import.
 */
export async function settleLane(
  engine: Engine,
  queues: Queues,
  backlog: Backlog,
  signal: AbortSignal,
): Promise<BatchLabel[]> {
  const first = await backlog.dirty();
  const due = new Set(first.map(({ id }) => id));
  const running = new Map<string, Promise<void>>();
  const failures: unknown[] = [];
  try {
    let [dirty, busy] = [first, new Set<string>()];
    while (busy.size > 0 || dirty.some(({ id }) => due.has(id))) {
      signal.throwIfAborted();
      if (failures.length > 0) break;
      for (const [sender, own] of groupBy(
        dirty.toSorted((a, b) => a.acceptedAt - b.acceptedAt),
        (label) => label.sender,
      )) {
        if (busy.has(sender) || running.size >= MOST_WORKSPACES_AT_ONCE) continue;
        const round = settleRound(engine, queues, backlog, oldestThatFit(own, ROUND));
        running.set(
          sender,
          round.catch((error) => void failures.push(error)).finally(() => running.delete(sender)),
        );
      }
      if (running.size > 0) await Promise.race([...running.values(), sleep(LOOK_AGAIN_MS)]);
      // Taken before the listing, which lacks what a round that ends meanwhile has put off.
      busy = new Set(running.keys());
      dirty = await backlog.dirty();
    }
  } finally {
    await Promise.all(running.values());
  }
  if (failures.length > 0) throw failures[0];
  return first;
}

async function settleRound(engine: Engine, queues: Queues, backlog: Backlog, round: BatchLabel[]): Promise<void> {
  const entries = await backlog.readDirty(round.map(({ id }) => id));
  // Another job has settled some, and the listing lacks what it put off.
  if (entries.size < round.length) return;
  // Listed after the entries were read: a generation that is created later will find their records by itself.
  const targets = await listGenerations(engine);
  for (const [workspace, list] of groupBy(entries, ([, entry]) => entry.workspace)) {
    const own = new Map(list);
    const loadingAt = await lastSignOfImport(engine, workspace, [...own.values()]);
    await noteWriting(engine, workspace, loadingAt);
    const owed = await settleWorkspace(new Records(engine, workspace), queues, targets, own);
    if (owed.length > 0) await backlog.putOff(workspace, owed, own);
    else await noteWritten(engine, workspace, list.some(([, entry]) => entry.endsImport) ? undefined : loadingAt);
  }
  await backlog.clearDirty(entries);
}

/** Someone else's write in the middle of an import does not end it. */
async function lastSignOfImport(engine: Engine, workspace: string, entries: Dirty[]): Promise<number | undefined> {
  if (entries.some(({ hasSequel, endsImport, putOff }) => hasSequel || endsImport || putOff)) return Date.now();
  const progress = await readProgress(engine, workspace);
  return isLoading(progress, Date.now()) ? progress.loadingAt : undefined;
}

/**
 * Totals can wait while every batch has a sequel. That saves much, since a file in order of time names the same
 * customers in every round, and any file names the same companies.
 */
function mayPutOff(entries: Dirty[]): boolean {
  const canWait = ({ hasSequel, putOff, owners }: Dirty): boolean =>
    putOff ? Date.now() - putOff.since < PUT_OFF.ms && owners.length < PUT_OFF.owners : hasSequel === true;
  return entries.some(({ hasSequel }) => hasSequel) && entries.every(canWait);
}

/** Gives the owners that it has put off. */
async function settleWorkspace(
  records: Records,
  queues: Queues,
  targets: Generation[],
  entries: Map<string, Dirty>,
): Promise<string[]> {
  const failed = new FailedRecords(queues);
  const clearFailures = (await failed.count())
    ? (ids: string[]) => failed.clearProjected(records.workspace, ids)
    : undefined;
  const failures: FailedRecord[] = [];
  const erased: string[] = [];
  const owed = new Set<string>();
  const dirty = [...entries.values()];
  for (const target of targets) {
    const projection = await Projection.begin(records, queues, target, clearFailures);
    const settlement = new Settlement(records, queues, target, projection, dirty, mayPutOff(dirty));
    await settlement.run();
    for (const failure of projection.failures) failures.push(failure);
    for (const id of settlement.erased) erased.push(id);
    for (const id of settlement.owed) owed.add(id);
  }
  await dropLinks(records, new Set(erased));

  const failedIds = new Set(failures.map(({ id }) => id));
  const holdsFailure = ({ changed, owners }: Dirty): boolean => [...changed, ...owners].some((id) => failedIds.has(id));
  const incomplete = failedIds.size > 0 ? [...entries].filter(([, entry]) => holdsFailure(entry)) : [];
  await failed.park(
    failures,
    incomplete.flatMap(([id, entry]) => batchIdsOf(id, entry)),
  );
  return [...owed];
}
