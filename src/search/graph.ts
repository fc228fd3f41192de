import { setTimeout as sleep } from "node:timers/promises";
import type { estypes } from "@elastic/elasticsearch";
import { LRUCache } from "lru-cache";
import {
  type Engine,
  ensureIndices,
  errorTypeOf,
  graphUnavailable,
  isEngineError,
  isGraphCurrent,
  isLate,
  owedSince,
  type Progress,
  readProgress,
  settingsOwed,
  withProgress,
} from "../engine/index.js";
import type { Scalar } from "../model/conditions.js";
import { documentId, partitionOf } from "../model/documents.js";
import type { ObjectType, Placeholder, TeamMember, WorkspaceSchema } from "../model/entities.js";
import { ToolError } from "../model/errors.js";
import { ACCOUNT_TYPES } from "../model/fields.js";
import { totalOf } from "./buckets.js";
import { anyOf, type Clause, oneOfTerms } from "./clauses.js";
import { SCHEMA_TYPES, type SchemaSource, schemaFrom } from "./schema.js";
import { BY_ID } from "./sort.js";

/** A search without the parts that `Graph` adds: the index, and the filter that keeps it inside a workspace. */
export type GraphRequest = Omit<estypes.SearchRequest, "index" | "query"> & {
  maxResponseSize?: number;
  filter?: Clause[];
};

export type Searched = "account" | ObjectType | Placeholder | (ObjectType | Placeholder)[];

/** Searches one workspace. */
export interface Searcher {
  name: string;
  search<T>(objectTypes: Searched, request: GraphRequest): Promise<estypes.SearchResponse<T>>;
}

// One more try covers a kept-alive connection that the engine has closed.
const PATIENCE = { requestTimeout: 6000, maxRetries: 1 };
/** How long a call waits for new settings to reach every record. */
const SETTINGS_WAIT_MS = 5000;
const MOST_TRIES = 5;
const LOOK_AGAIN_MS = 100;
const FACT_AGE_MS = 8000;
const SLOW_WRITE_MS = 500;
/** What has waited this long is not waiting for the engine's time. */
const STUCK_WRITE_MS = 60_000;
const MOST_IDS_KEPT = 300_000;
const SCAN_PAGE = 1000;
const SCROLL_LIFE = "2m";

/** A workspace's settings and custom fields, and the revision at which they were so. */
interface Known {
  schema: WorkspaceSchema;
  revision: Progress["schemaRevision"];
}

/** Ids by a value that their records share. */
export type IdLists = Map<Scalar | null, string[]>;

interface Fact {
  revision: Progress["revision"];
  value: unknown;
}

/** How far a workspace's part of the graph has been written, for a reader that keeps a copy of it. */
export interface Mark {
  /** A copy that was made in another series cannot catch up. */
  series: string;
  revision: Progress["revision"];
  /** What is written from now on has a later one. */
  epoch: number;
}

const markOf = ({ schemaRevision, copyRevision, revision, epoch = 0 }: Progress): Mark => ({
  series: `${schemaRevision} ${copyRevision}`,
  revision,
  epoch,
});

export interface Reading<T> {
  outcome: PromiseSettledResult<T>;
  /** Set where the graph lacked something that had been stored for a while: since when, if it still does. */
  behind?: { since?: number };
}

/** The only door to the graph index. Every read names a workspace, and is complete or fails. */
export class Graph {
  readonly #engine: Engine;
  readonly #schemas = new LRUCache<string, Known>({
    max: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: (workspace) => this.#readSchema(workspace),
  });
  readonly #facts = new LRUCache<string, Fact, { workspace: string; read: () => Promise<unknown> }>({
    max: 10_000,
    ttl: FACT_AGE_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, last, { context: { workspace, read } }) => {
      const revision = revisionIn(this.#lately.get(workspace) ?? (await this.#progress(workspace)));
      return revision !== undefined && last?.revision === revision ? last : { revision, value: await read() };
    },
  });
  /** Every call reads its workspace's progress, and what may be a second old is taken from here. */
  readonly #lately = new LRUCache<string, Progress>({ max: 10_000, ttl: 1000 });
  readonly #idLists = new LRUCache<string, { revision: string; lists: IdLists }>({
    maxSize: MOST_IDS_KEPT,
    sizeCalculation: ({ lists }) => [...lists.values()].reduce((size, ids) => size + ids.length, 100),
  });
  readonly #knownUsers = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async search<T = unknown>(
    workspace: string,
    objectTypes: Searched,
    { filter = [], maxResponseSize, ...request }: GraphRequest,
  ): Promise<estypes.SearchResponse<T>> {
    if (objectTypes === "account") {
      const accounts = [{ exists: { field: "accountType" } }, ...filter];
      return this.search(workspace, [...ACCOUNT_TYPES], { ...request, filter: accounts, maxResponseSize });
    }
    const partitions = [objectTypes].flat().map((objectType) => partitionOf(workspace, objectType));
    const search: estypes.SearchRequest = {
      track_total_hits: false,
      ...request,
      index: this.#engine.names.graph,
      query: { bool: { filter: [oneOfTerms("partition", partitions), ...filter] } },
    };
    const reply = await this.#ask(() => this.#engine.client.search<T>(search, { ...PATIENCE, maxResponseSize }));
    return whole(reply);
  }

  /** Every match as of one moment, in pages and in no order. Each page is fetched while the last is being used. */
  async *scroll<T>(
    workspace: string,
    objectTypes: Searched,
    request: GraphRequest,
  ): AsyncGenerator<{ hits: estypes.SearchHit<T>[]; left: number }> {
    const { client } = this.#engine;
    let reply = await this.search<T>(workspace, objectTypes, {
      ...request,
      scroll: SCROLL_LIFE,
      sort: ["_doc"],
      track_total_hits: true,
      // A partial reply is refused, and would leave its scroll open on the shards that did answer.
      allow_partial_search_results: false,
    });
    try {
      for (let left = totalOf(reply); ; ) {
        const { hits } = reply.hits;
        left -= hits.length;
        if (left === 0) return yield { hits, left };
        if (hits.length === 0) throw unavailable("A scroll ended early.");
        const more = { scroll_id: reply._scroll_id as string, scroll: SCROLL_LIFE };
        const next = this.#ask(() => client.scroll<T>(more, { maxResponseSize: request.maxResponseSize }));
        next.catch(() => {});
        yield { hits, left };
        reply = whole(await next);
      }
    } finally {
      // It expires by itself otherwise.
      if (reply._scroll_id) client.clearScroll({ scroll_id: reply._scroll_id }).catch(() => {});
    }
  }

  async mark(workspace: string): Promise<Mark> {
    return markOf(await this.#progress(workspace));
  }

  /** For use within `consistently`, which runs its read again if this fails because the schema has moved on. */
  async markUnderSchema(workspace: string): Promise<Mark & { schema: WorkspaceSchema }> {
    const { schema, revision } = await this.#schemas.forceFetch(workspace);
    const progress = await this.#progress(workspace);
    if (progress.schemaRevision !== revision) throw new Error("The schema has changed.");
    return { ...markOf(progress), schema };
  }

  /** Every match, in pages. For sets that are small by nature. */
  async all<T>(workspace: string, objectTypes: Searched, request: GraphRequest = {}): Promise<T[]> {
    const found: T[] = [];
    let after: estypes.SortResults | undefined;
    do {
      const page = { ...request, size: SCAN_PAGE, sort: [BY_ID], search_after: after };
      const { hits } = (await this.search<T>(workspace, objectTypes, page)).hits;
      for (const hit of hits) found.push(hit._source as T);
      after = hits[SCAN_PAGE - 1]?.sort;
    } while (after);
    return found;
  }

  /**
   * Runs `read` under one state of the workspace's settings and custom fields. It begins with those that were last
   * seen, and runs again if the workspace's progress shows that they were changing or had changed.
   */
  async consistently<T>(workspace: string, read: () => Promise<T>): Promise<Reading<T>> {
    const [begunAt, deadline] = [Date.now(), performance.now() + SETTINGS_WAIT_MS];
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const known = await this.#schemas.forceFetch(workspace);
      const [outcome, progress] = await withProgress(read, () => this.#progress(workspace));
      if (progress.schemaRevision === known.revision && !isChangingSettings(progress)) {
        const wasLate = (progress.caughtUpAt ?? 0) > begunAt ? {} : undefined;
        return { outcome, behind: isLate(progress) ? { since: owedSince(progress) } : wasLate };
      }
      await this.#untilSettingsHold(workspace, progress, deadline);
      if (this.#schemas.peek(workspace) === known) this.#schemas.delete(workspace);
    }
    throw new ToolError("unavailable", "The workspace's settings or custom fields keep changing. Ask again shortly.");
  }

  async #untilSettingsHold(workspace: string, progress: Progress, deadline: number): Promise<void> {
    if (!isChangingSettings(progress)) return;
    if (performance.now() > deadline) {
      throw new ToolError(
        "unavailable",
        "The workspace's settings have changed, and its figures are being worked out again. Ask again shortly; " +
          "if this lasts, `customer-graph status` says why.",
      );
    }
    await sleep(LOOK_AGAIN_MS);
    return this.#untilSettingsHold(workspace, await this.#progress(workspace), deadline);
  }

  /** Only within `consistently` is it known to be current. */
  async schema(workspace: string): Promise<WorkspaceSchema> {
    return (await this.#schemas.forceFetch(workspace)).schema;
  }

  /** A rebuild changes every workspace's revision, so the index's form needs no other check. */
  async #readSchema(workspace: string): Promise<Known> {
    const { schemaRevision: revision } = await this.#progress(workspace);
    await this.#ask(async () => {
      const isUsable = (): Promise<boolean> => isGraphCurrent(this.#engine, PATIENCE);
      if (await isUsable()) return;
      if (!(await ensureIndices(this.#engine)) || !(await isUsable())) throw await graphUnavailable(this.#engine);
    });
    const sources = await this.all<SchemaSource>(workspace, SCHEMA_TYPES);
    return { schema: schemaFrom(workspace, sources), revision };
  }

  async #progress(workspace: string): Promise<Progress> {
    const progress = await this.#ask(() => readProgress(this.#engine, workspace, PATIENCE));
    this.#lately.set(workspace, progress);
    return progress;
  }

  /** Whether a call has just seen writes that are slow to become searchable. */
  hasSlowWrites(workspace: string): boolean {
    const ages = Object.values(this.#lately.get(workspace)?.debts ?? {}).map(({ since }) => Date.now() - since);
    return ages.some((age) => age > SLOW_WRITE_MS && age < STUCK_WRITE_MS);
  }

  /** While this stays the same, so does whatever is read from the workspace. There is none during a write. */
  async revision(workspace: string): Promise<string | undefined> {
    return revisionIn(await this.#progress(workspace));
  }

  /** For caches of what depends on the settings, which must not outlive them. */
  async schemaKey(workspace: string): Promise<string> {
    return `${workspace} ${(await this.#schemas.forceFetch(workspace)).revision}`;
  }

  /** Something about a workspace that may be seconds old. It is read again only after a write. */
  async fact<T>(workspace: string, name: string, read: () => Promise<T>): Promise<T> {
    const key = `${await this.schemaKey(workspace)} ${name}`;
    return (await this.#facts.forceFetch(key, { context: { workspace, read } })).value as T;
  }

  /** What `read` gives is kept until the workspace is next written to, so it is never out of date. */
  async untilChanged(
    workspace: string,
    name: string,
    read: () => Promise<IdLists | undefined>,
  ): Promise<IdLists | undefined> {
    const [key, revision] = [`${await this.schemaKey(workspace)} ${name}`, await this.revision(workspace)];
    const kept = this.#idLists.get(key);
    if (kept && kept.revision === revision) return kept.lists;
    const lists = await read();
    if (lists && revision) this.#idLists.set(key, { revision, lists });
    return lists;
  }

  teamMembers(workspace: string): Promise<TeamMember[]> {
    return this.all(workspace, "team_member");
  }

  /** Whether the id is a team member's, or at least some record's owner. */
  async knowsUser(workspace: string, userId: string): Promise<boolean> {
    const user = documentId(workspace, userId);
    if (this.#knownUsers.has(user)) return true;
    const filter = [anyOf([{ term: { id: userId } }, { term: { ownerId: userId } }])];
    const { hits } = await this.search(workspace, ["team_member", "contact", "company", "activity"], {
      filter,
      size: 1,
      _source: false,
    });
    if (hits.hits.length > 0) this.#knownUsers.set(user, true);
    return hits.hits.length > 0;
  }

  async #ask<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request().catch(async (error: unknown) => {
        if (errorTypeOf(error) !== "index_not_found_exception") throw error;
        if (await ensureIndices(this.#engine)) return request();
        throw await graphUnavailable(this.#engine);
      });
    } catch (error) {
      throw isEngineError(error) ? unavailable(error) : error;
    }
  }
}

/** The engine can answer 200 after a timeout or with shards missing. An agent would take the part for the whole. */
function whole<T>(reply: estypes.SearchResponse<T>): estypes.SearchResponse<T> {
  const { total, successful, failed } = reply._shards;
  if (reply.timed_out || failed > 0 || successful < total) throw unavailable(reply._shards.failures);
  return reply;
}

const revisionIn = ({ debts, revision }: Progress): string | undefined =>
  Object.keys(debts).length > 0 ? undefined : revision;

const isChangingSettings = ({ debts }: Progress): boolean => settingsOwed(Object.values(debts)).length > 0;

const unavailable = (cause: unknown): ToolError =>
  new ToolError("unavailable", "The search engine gave no complete answer. Send the same call again shortly.", {
    cause,
  });
