import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import type { Engine } from "../../src/engine/index.js";
import { settleRound } from "../project/round.js";
import { settleLane } from "../project/settle.js";
import { compareCounts } from "../rebuild/count-check.js";
import { groupBy } from "../store/batching.js";
import type { Change } from "../store/change.js";
import { Merge } from "../store/merge.js";
import { Records } from "../store/records.js";
import {
  BATCH_BYTES,
  BATCH_RECORDS,
  type Backlog,
  type Batch,
  type BatchLabel,
  oldestFirst,
  oldestThatFit,
  senderOf,
} from "./backlog.js";
import { FailedRecords, STALLED, unstoredFailure } from "./failed.js";
import { isNewerJob } from "./job-version.js";
import type { Queues } from "./queues.js";

/** Under a stream of small writes a job lasts this long at least, so that searches do not pay for a refresh per record. */
const STREAM_BEAT_MS = { merge: 200, settle: 750 };
const SMALL_BATCH_RECORDS = BATCH_RECORDS / 4;
const MOST_BATCHES_A_MERGE = 200;
const REPEATS = 8;
const MOST_WORKSPACES_A_MERGE = 8;

/** A job that has failed this often would do so for ever, and nothing behind it would run. */
const MOST_STRIKES = 5;
/** From here on a settle takes its batches one by one, to find the one at fault. */
const SUSPECT_FROM_STRIKES = 2;

interface Suspicion {
  /** The batch that the job is at, and its strikes when it began that one. */
  suspect?: { id: string; strikes: number };
}

const recordsIn = (jobs: Job<Batch>[]): number => jobs.reduce((sum, { data }) => sum + data.changes.length, 0);
const sleepUntil = (time: number): Promise<void> => sleep(Math.max(0, time - performance.now()));
const isSmall = ({ records }: BatchLabel): boolean => records < SMALL_BATCH_RECORDS;

/** The jobs of one lane. Each can be repeated from its start. A strike is a worker that it outlasted, or a fault. */
export class LaneJobs {
  /** The workspace whose last large batch was nearly all new records, as in a first import. */
  private firstImportOf: string | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly queues: Queues,
    private readonly backlog: Backlog,
  ) {}

  async merge(job: Job<Batch>, strikes: number): Promise<void> {
    if (strikes >= MOST_STRIKES) return this.setAsideBatch(job);
    const beatEnds = performance.now() + STREAM_BEAT_MS.merge;
    // One that has stalled runs alone, so that it is not blamed for another's records.
    const waiting = strikes > 0 ? [] : await this.backlog.waiting();
    const mergedAlong = await this.jobsToMergeAlong(job, waiting);
    const byWorkspace = groupBy([job, ...mergedAlong], ({ data }) => data.workspace);
    for (const [workspace, jobs] of [...byWorkspace].sort(([, a], [, b]) => recordsIn(a) - recordsIn(b))) {
      const merge = new Merge(
        new Records(this.engine, workspace),
        this.queues,
        new Map(jobs.map(({ id, data }) => [id as string, data])),
      );
      const dirty = await merge.run(this.firstImportOf === workspace);
      const size = recordsIn(jobs);
      if (size >= SMALL_BATCH_RECORDS && merge.existing < size / 20) this.firstImportOf = workspace;
      else if (this.firstImportOf === workspace) this.firstImportOf = undefined;
      await this.backlog.markDirty(dirty);
      await Promise.all(
        jobs.filter((each) => each !== job).map(({ id }) => this.backlog.lane.merges.remove(id as string)),
      );
    }
    const keepsUp = mergedAlong.length === waiting.length && waiting.length < MOST_BATCHES_A_MERGE;
    const isAwaited = [job, ...mergedAlong].every(({ data }) => data.wantsReceipt);
    if (keepsUp && !isAwaited && waiting.length > 0 && waiting.every(isSmall)) await sleepUntil(beatEnds);
  }

  async settle(job: Job<Suspicion>, strikes: number, signal: AbortSignal): Promise<void> {
    if (strikes >= SUSPECT_FROM_STRIKES) return this.settleOneByOne(job, strikes, signal);
    const beatEnds = performance.now() + STREAM_BEAT_MS.settle;
    const isStream = await this.isStream(await this.backlog.dirty());
    await settleLane(this.engine, this.queues, this.backlog, signal);
    if (isStream) await sleepUntil(beatEnds);
  }

  /** A sender that waits for its receipt would only be slowed, since it sends nothing meanwhile. */
  private async isStream(batches: BatchLabel[]): Promise<boolean> {
    if (batches.length <= 2 || !batches.every(isSmall)) return false;
    return [...(await this.backlog.readDirty(batches.map(({ id }) => id))).values()].some(({ receipt }) => !receipt);
  }

  /** Runs on the queue of merges, so that no record changes between the two counts. */
  async count({ data }: Job<{ workspace: string; index: string }>, signal: AbortSignal): Promise<string[]> {
    await settleLane(this.engine, this.queues, this.backlog, signal);
    return compareCounts(this.engine, data.workspace, data.index);
  }

  private async setAsideBatch({ id, data: { workspace, changes, wantsReceipt } }: Job<Batch>): Promise<void> {
    const byRecord = [...groupBy(changes, (change) => change.id).values()] as [Change][];
    await new FailedRecords(this.queues).park(
      byRecord.map((own) => unstoredFailure(workspace, own, STALLED)),
      [id as string],
    );
    const nothing = { workspace, changed: [], owners: [], withDependants: [] };
    await this.backlog.markDirty(new Map([[id as string, { ...nothing, receipt: wantsReceipt ? {} : undefined }]]));
  }

  private async settleOneByOne(job: Job<Suspicion>, strikes: number, signal: AbortSignal): Promise<void> {
    for (const { id } of oldestFirst(await this.backlog.dirty())) {
      signal.throwIfAborted();
      const suspect = job.data.suspect?.id === id ? job.data.suspect : { id, strikes };
      await job.updateData({ ...job.data, suspect });
      const setAside = strikes - suspect.strikes >= MOST_STRIKES - SUSPECT_FROM_STRIKES;
      await settleRound(this.engine, this.queues, this.backlog, [id], { setAside });
    }
  }

  /**
   * Every other workspace that waits gets a turn, so that none queues behind an import. Webhooks arrive as one job
   * each, and those that wait share a small job's round trips. Changes to a few records go along with many more,
   * since every merge writes each of its records whole.
   */
  private async jobsToMergeAlong({ data }: Job<Batch>, waiting: BatchLabel[]): Promise<Job<Batch>[]> {
    const [sender, isLarge] = [senderOf(data.workspace), data.changes.length >= SMALL_BATCH_RECORDS];
    const isRepetitive = new Set(data.changes.map(({ id }) => id)).size <= data.changes.length / REPEATS;
    const batchesOf = (each: string): number => (each !== sender || !isLarge ? 1 : isRepetitive ? REPEATS : 0);
    const fitting = [...groupBy(waiting, (label) => label.sender)]
      .filter(([each]) => batchesOf(each) > 0)
      .slice(0, MOST_WORKSPACES_A_MERGE)
      .flatMap(([each, own]) =>
        oldestThatFit(own.slice(0, MOST_BATCHES_A_MERGE), {
          records: batchesOf(each) * BATCH_RECORDS,
          bytes: batchesOf(each) * BATCH_BYTES,
        }),
      );
    const jobs = await Promise.all(fitting.map(({ id }) => this.backlog.lane.merges.getJob(id)));
    return jobs.filter((job) => job?.name === "merge" && !isNewerJob(job.data)) as Job<Batch>[];
  }
}
