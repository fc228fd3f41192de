import { isDeepStrictEqual } from "node:util";
import { giveNotice, openDebt } from "../../src/engine/index.js";
import { DERIVING_SETTINGS, type DerivingSetting, SETTINGS_ID } from "../../src/model/kinds/workspace.js";
import type { Batch, Dirty } from "../queue/backlog.js";
import { type FailedRecord, FailedRecords, unstoredFailure } from "../queue/failed.js";
import type { Queues } from "../queue/queues.js";
import { groupBy, inPieces } from "./batching.js";
import { aliasTargetOf, type Change, effectOf, recordId, touch } from "./change.js";
import { addressErasuresFor } from "./erased-addresses.js";
import { Matcher } from "./matcher.js";
import type { Records } from "./records.js";
import { readSettingsRecord, storedSettings } from "./settings.js";
import { applyChanges, effectOnOthers, emptyRecord, ownersOf } from "./stored.js";

const RECORDS_A_WRITE = 1000;

/** All that marking needs, so that merged records need not be held. */
interface Merged {
  owners: string[];
  dependantsDirtiedBy: string | undefined;
}

/** Merges one workspace's batches into the stored records. */
export class Merge {
  /** How many of the records were there already. */
  existing = 0;
  private readonly merged = new Map<string, Merged>();
  private readonly failures: FailedRecord[] = [];

  constructor(
    private readonly records: Records,
    private readonly queues: Queues,
    private readonly batches: Map<string, Batch>,
  ) {}

  /** Gives what each batch has made dirty. `expectNew` spares a read where nearly all the records are new. */
  async run(expectNew: boolean): Promise<Map<string, Dirty>> {
    const { records, batches } = this;
    // Batches are settled in the order of their ids, so the last one pays for all.
    const debt = { since: Date.now(), settings: await this.changedSettings() };
    const noteDebt = (): Promise<void> =>
      openDebt(records.engine, records.workspace, [...batches.keys()].sort().at(-1) as string, debt);
    await noteDebt();
    if (debt.settings.length > 0) await giveNotice();
    const markers: Change[][] = [];
    for (const { changes } of batches.values()) markers.push(await addressErasuresFor(records, changes));
    // Stored first, because the erasure takes away the addresses that a repeat would make them from.
    await this.store(markers.flat(), () => undefined, false);

    const lists = [...batches.values()].map(({ changes }, place) => [...(markers[place] ?? []), ...changes]);
    const decided = (await new Matcher(records).decide(lists)).map(({ changes, matches }, place) => ({
      batchId: [...batches.keys()][place] as string,
      changes: withAliasTargets(records.workspace, changes),
      matches,
    }));
    const batchOf = new Map(decided.flatMap(({ batchId, changes }) => changes.map(({ id }) => [id, batchId])));
    const changes = decided.flatMap((each) => each.changes);
    await this.store(changes, (id) => batchOf.get(id), expectNew);
    // If Redis lost this job meanwhile, another worker has paid the debt under the old settings.
    if (debt.settings.length > 0) await noteDebt();

    const failed = new FailedRecords(this.queues);
    if ((await failed.count()) > 0)
      await failed.clearMerged(
        records.workspace,
        changes.filter(({ id }) => this.merged.has(id)),
      );
    const incomplete = decided.filter((each) => each.changes.some(({ id }) => !this.merged.has(id)));
    await failed.park(
      this.failures,
      incomplete.map(({ batchId }) => batchId),
    );

    return new Map(
      decided.map(({ batchId, changes, matches }) => {
        const receipt = batches.get(batchId)?.wantsReceipt ? { matches } : undefined;
        return [batchId, { ...this.dirtyOf(changes), receipt }];
      }),
    );
  }

  private async changedSettings(): Promise<DerivingSetting[]> {
    const own = [...this.batches.values()].flatMap(({ changes }) => changes.filter(({ id }) => id === SETTINGS_ID));
    if (own.length === 0) return [];
    if (own.some(({ kind }) => kind === "repair")) return [...DERIVING_SETTINGS];
    const record = await readSettingsRecord(this.records);
    const before = storedSettings(record);
    applyChanges(this.records.workspace, record, own);
    return DERIVING_SETTINGS.filter((name) => !isDeepStrictEqual(before[name], storedSettings(record)[name]));
  }

  private async store(all: Change[], batchOf: (id: string) => string | undefined, expectNew: boolean): Promise<void> {
    const { workspace } = this.records;
    const changesById = groupBy(all, (change) => change.id);
    const write = async (ids: string[]): Promise<void> => {
      const refused = await this.records.update(
        ids,
        (id, stored) => {
          const changes = changesById.get(id) as [Change];
          const record = stored ?? emptyRecord(changes[0].type, id);
          if (stored) this.existing++;
          const before = effectOnOthers(record);
          applyChanges(workspace, record, changes);
          if (effectOnOthers(record) !== before || changes.some(({ kind }) => kind === "repair")) {
            record.dependantsDirtiedBy = batchOf(id);
          }
          this.merged.set(id, { owners: ownersOf(record), dependantsDirtiedBy: record.dependantsDirtiedBy });
          return record;
        },
        { expectNew },
      );
      for (const [id, reason] of refused) {
        this.failures.push(unstoredFailure(workspace, changesById.get(id) as [Change], reason));
        this.merged.delete(id);
      }
    };
    // New records are not read, so no small piece has to find out how wide they are.
    await inPieces(changesById.keys(), RECORDS_A_WRITE, write, expectNew ? RECORDS_A_WRITE : undefined);
  }

  /** Unchanged records are marked too: this may be the repeat of a job that stopped before it marked them. */
  private dirtyOf(changes: Change[]): Omit<Dirty, "receipt"> {
    const ids = [...new Set(changes.map(({ id }) => id))].filter((id) => this.merged.has(id));
    const mergedOf = (id: string): Merged => this.merged.get(id) as Merged;
    return {
      workspace: this.records.workspace,
      changed: ids,
      owners: [...new Set(ids.flatMap((id) => mergedOf(id).owners))],
      withDependants: ids.filter((id) => this.batches.has(mergedOf(id).dependantsDirtiedBy ?? "")),
    };
  }
}

/** A kept customer or company needs a record of its own, even if all that is known of it came under another id. */
function withAliasTargets(workspace: string, changes: Change[]): Change[] {
  const targets = changes.flatMap((change) => {
    const sourceId = effectOf(change) === "alias" ? aliasTargetOf(change) : undefined;
    return sourceId ? touch(recordId(workspace, change.type, sourceId), sourceId) : [];
  });
  return [...changes, ...targets];
}
