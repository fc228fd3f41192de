import type { estypes } from "@elastic/elasticsearch";
import { oneOfTerms, type Query } from "../filters/clauses.js";
import type { Sort } from "../filters/sort.js";
import { documentId } from "../model/documents.js";
import type { Entities, WorkspaceSchema } from "../model/entities.js";
import type { ListedType } from "../model/fields.js";
import type { Graph, GraphRequest, Searched } from "./graph.js";
import { Profile } from "./profile.js";

const BODY_LENGTH = { bodyLength: { script: { source: "params._source.body?.length() ?: 0" } } };

type NamedType = "contact" | "company" | "team_member";

export type Position = estypes.SortResults;

export interface PageRequest {
  filter: Query[];
  sort: Sort;
  limit: number;
  after?: Position;
  count?: boolean;
  /** Set when every match belongs to one customer, so that one shard is asked. */
  customerId?: string;
  /** Asks for `bodyLengths`. */
  measureBodies?: boolean;
}

export interface Page<T> {
  items: T[];
  /** Where to go on after each item. */
  positions: Position[];
  hasMore: boolean;
  total?: number;
  bodyLengths?: number[];
}

/** The read side, bound to one workspace. Tools get this and no way to name another. */
export class Workspace {
  readonly profile: Profile;
  readonly #graph: Graph;

  constructor(
    graph: Graph,
    readonly name: string,
  ) {
    this.#graph = graph;
    this.profile = new Profile(this, graph);
  }

  schema(): Promise<WorkspaceSchema> {
    return this.#graph.schema(this.name);
  }

  search<T>(objectTypes: Searched, request: GraphRequest): Promise<estypes.SearchResponse<T>> {
    return this.#graph.search<T>(this.name, objectTypes, request);
  }

  routingOf(customerId: string): string {
    return documentId(this.name, customerId);
  }

  async byId<T extends NamedType>(objectType: T, id: string | null): Promise<Entities[T] | null> {
    if (id === null) return null;
    const request = { filter: [{ term: { id } }], size: 1, routing: this.routingOf(id) };
    return (await this.search<Entities[T]>(objectType, request)).hits.hits[0]?._source ?? null;
  }

  namesOf(objectTypes: NamedType | NamedType[], ids: string[]): Promise<(id: string) => string | null> {
    return this.valuesOf(objectTypes, "name", ids);
  }

  /** Read from the engine's columns, which spares it from unpacking a whole record for each. */
  async valuesOf(
    objectTypes: NamedType | NamedType[],
    field: string,
    ids: string[],
  ): Promise<(id: string) => string | null> {
    const unique = [...new Set(ids)];
    if (unique.length === 0) return () => null;
    const { hits } = await this.search(objectTypes, {
      filter: [oneOfTerms("id", unique)],
      size: unique.length,
      routing: unique.length === 1 ? this.routingOf(unique[0] as string) : undefined,
      stored_fields: "_none_",
      docvalue_fields: ["id", field],
    });
    const values = new Map<string, string | undefined>(
      hits.hits.map(({ fields }) => [fields?.id[0], fields?.[field]?.[0]]),
    );
    return (id) => values.get(id) ?? null;
  }

  async page<T extends ListedType>(objectType: T, request: PageRequest): Promise<Page<Entities[T]>> {
    const { filter, sort, limit, after, count = false, customerId, measureBodies } = request;
    const { hits, total } = await this.#listed<Entities[T]>(objectType, {
      filter,
      sort,
      size: limit + 1,
      search_after: after,
      track_total_hits: count,
      routing: customerId && this.routingOf(customerId),
      script_fields: measureBodies ? BODY_LENGTH : undefined,
    });
    const shown = hits.slice(0, limit);
    return {
      items: shown.map(
        ({ _source, fields }) => _source ?? JSON.parse(Buffer.from(fields?.row[0], "base64").toString()),
      ),
      positions: shown.map((hit) => hit.sort as Position),
      bodyLengths: measureBodies ? shown.map(({ fields }) => fields?.bodyLength[0]) : undefined,
      hasMore: hits.length > limit,
      total: count ? (total as estypes.SearchTotalHits).value : undefined,
    };
  }

  /** A contact or a company has its row in a column, which is quicker to read than its source, unless an earlier release wrote it. */
  async #listed<T>(objectType: ListedType, request: GraphRequest): Promise<estypes.SearchHitsMetadata<T>> {
    if (objectType === "contact" || objectType === "company") {
      const { hits } = await this.search<T>(objectType, {
        ...request,
        stored_fields: "_none_",
        docvalue_fields: ["row"],
      });
      if (hits.hits.every(({ fields }) => fields?.row)) return hits;
    }
    return (await this.search<T>(objectType, { ...request, _source: { excludes: ["notes", "body", "revenue"] } })).hits;
  }
}
