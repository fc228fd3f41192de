import type { estypes } from "@elastic/elasticsearch";
import { type Engine, IncompleteError } from "../../src/engine/index.js";
import { revenueFrom } from "../../src/model/billing/revenue.js";
import { documentId, partitionOf } from "../../src/model/documents.js";
import type { Contact, ObjectType, Standing } from "../../src/model/entities.js";
import { standing } from "../../src/model/kinds/company.js";
import { PAYMENT_KINDS, type PaymentsByKind } from "../../src/model/lifetime.js";
import { DECIDING_FIELDS, type Decider } from "../../src/model/standing.js";
import { groupBy, PieceTooLargeError } from "../store/batching.js";
import { type Query, withAny } from "../store/records.js";
import { type AroundNow, aroundNow, type Grouped, groupsOf, timesIn, type Value } from "./aggregations.js";
import { type CompanyTotals, lastAndNext } from "./derive.js";
import { rollUpsOf } from "./roll-ups.js";

const PAGE_SIZE = 2000;
const MOST_CONTACTS_A_PIECE = 20_000;
const MEMBER_FIELDS = ["companyId", ...DECIDING_FIELDS];
/** A contact's first payment is left out here, since its company chooses among kinds of payment for itself. */
const columnOf = (name: string): string => (name === "firstPaidAt" ? "forCompany.firstPaidAt" : name);
const LARGEST = "forCompany.largest";
const REVENUE_COLUMNS = ["times", "totals", "caveats"].map((name) => `revenueTerms.${name}`);

type Member = Decider & Pick<Contact, "companyId" | "revenue">;

type Sums = Record<"mrr" | "supplied" | "firstAt" | `paid_${string}`, Value> & { ownActiveAt: AroundNow } & Record<
    "payers" | "withStanding" | "contacts" | "differing",
    { doc_count: number }
  >;

const PAYMENT_FIGURES = { count: "sum", foreign: "sum", mills: "sum", firstAt: "min" };

const PAYMENT_AGGREGATIONS = Object.fromEntries(
  PAYMENT_KINDS.flatMap((kind) =>
    Object.entries(PAYMENT_FIGURES).map(([name, fn]) => [
      `paid_${kind}_${name}`,
      { [fn]: { field: `forCompany.paid.${kind}.${name}` } },
    ]),
  ),
);

const paymentsIn = (sums: Sums | undefined): PaymentsByKind =>
  Object.fromEntries(
    PAYMENT_KINDS.map((kind) => [
      kind,
      Object.fromEntries(
        Object.keys(PAYMENT_FIGURES).map((name) => [name, sums?.[`paid_${kind}_${name}`]?.value ?? undefined]),
      ),
    ]),
  );

/** Contacts' derived values exist only in the graph, so each generation's companies are summed from its own. */
export class CompanyReader {
  constructor(
    private readonly engine: Engine,
    private readonly index: string,
    private readonly workspace: string,
  ) {}

  async totalsOf(companyIds: string[]): Promise<(companyId: string) => CompanyTotals> {
    const now = Date.now();
    const [sums, rollUpOf] = await Promise.all([
      this.sumsOf(companyIds, now),
      rollUpsOf(companyIds, (filter, request) => this.search([this.isA("activity"), filter], request)),
    ]);
    const held = [...sums.values()].reduce(
      (sum, each) => sum + (each.payers.doc_count || each.withStanding.doc_count),
      0,
    );
    if (companyIds.length > 1 && held > MOST_CONTACTS_A_PIECE) throw new PieceTooLargeError();
    const idsWhere = (test: (each: Sums) => boolean): string[] =>
      [...sums].filter(([, each]) => test(each)).map(([id]) => id);
    const [payers, others] = await Promise.all([
      this.contactsOf(
        idsWhere((each) => each.payers.doc_count > 0),
        { term: { isPayer: true } },
      ),
      this.contactsOf(
        idsWhere((each) => each.payers.doc_count === 0 && each.withStanding.doc_count > 0),
        { term: { hasStanding: true } },
      ),
    ]).then((lists) => lists.map((contacts) => groupBy(contacts, ({ companyId }) => companyId)));
    return (id) => {
      const { contacts, mrr, supplied, differing, firstAt, ownActiveAt }: Partial<Sums> = sums.get(id) ?? {};
      return {
        contactCount: contacts?.doc_count ?? 0,
        rollUp: rollUpOf(id),
        mrrMills: mrr?.value ?? 0,
        paid: paymentsIn(sums.get(id)),
        supplied: { mills: supplied?.value ?? 0, differs: Boolean(differing?.doc_count) },
        firstActivityAt: firstAt?.value ?? undefined,
        ...lastAndNext(timesIn(ownActiveAt), now),
        payers: payers?.get(id) ?? [],
        others: others?.get(id) ?? [],
      };
    };
  }

  /** As last written, searchable or not. A company that has no document yet has none. */
  async standingsOf(companyIds: string[]): Promise<Map<string, Standing>> {
    if (companyIds.length === 0) return new Map();
    const docs = companyIds.map((id) => documentId(this.workspace, id)).map((_id) => ({ _id, routing: _id }));
    const reply = await this.engine.client.mget({
      index: this.index,
      docs,
      _source_includes: ["id", ...Object.keys(standing)],
    });
    if (reply.docs.some((found) => "error" in found)) throw new IncompleteError("Some companies could not be read.");
    const sources = (reply.docs as { _source?: Standing & { id?: string } }[]).flatMap(({ _source }) => _source ?? []);
    return new Map(sources.flatMap(({ id, ...found }) => (id ? [[id, found]] : [])));
  }

  /** The contacts of these companies that carry anything but the values with these stamps. */
  async staleContactIds(stampsByCompany: Map<string, string>): Promise<string[]> {
    const isStale = { bool: { must_not: withAny("companyStamp", stampsByCompany.values()) } };
    return this.readContacts([...stampsByCompany.keys()], isStale, [], ({ sort }) => sort?.[1] as string);
  }

  private async sumsOf(companyIds: string[], now: number): Promise<Map<string, Sums>> {
    if (companyIds.length === 0) return new Map();
    const isContact = this.isA("contact");
    const aggs = {
      contacts: { filter: isContact },
      payers: { filter: { term: { isPayer: true } } },
      withStanding: { filter: { term: { hasStanding: true } } },
      mrr: { sum: { field: "mills.mrrDollars" } },
      supplied: { sum: { field: "forCompany.suppliedMills" } },
      differing: { filter: { term: { ltvCaveats: "supplied" } } },
      firstAt: { min: { field: "forCompany.firstAt" } },
      ...PAYMENT_AGGREGATIONS,
      ownActiveAt: aroundNow("forCompany.activeAt", now),
    };
    const isOwnActivity = { bool: { filter: [this.isA("activity"), { exists: { field: "forCompany.firstAt" } }] } };
    const { aggregations } = await this.search<Grouped<Sums>>(
      [withAny("companyId", companyIds), { bool: { should: [isContact, isOwnActivity] } }],
      {
        size: 0,
        aggs: { groups: { terms: groupsOf("companyId", companyIds.length), aggs } },
      },
    );
    return new Map(aggregations?.groups.buckets.map((bucket) => [bucket.key, bucket]));
  }

  private contactsOf(companyIds: string[], condition: Query): Promise<Member[]> {
    return this.readContacts(
      companyIds,
      condition,
      [...MEMBER_FIELDS.map(columnOf), ...REVENUE_COLUMNS, LARGEST],
      ({ fields = {} }) => {
        const [times, totals, caveats] = REVENUE_COLUMNS.map((name) => fields[name]);
        const member: Record<string, unknown> = { revenue: revenueFrom({ times, totals, caveats }) };
        for (const name of MEMBER_FIELDS) member[name] = fields[columnOf(name)]?.[0] ?? null;
        if (fields[LARGEST]) member.largest = JSON.parse(fields[LARGEST][0]);
        return member as Member;
      },
    );
  }

  /** From the engine's columns, which spares it from unpacking a block of sources for each. */
  private async readContacts<T>(
    companyIds: string[],
    condition: Query,
    columns: string[],
    read: (hit: estypes.SearchHit) => T,
  ): Promise<T[]> {
    const contacts: T[] = [];
    const filter = [this.isA("contact"), withAny("companyId", companyIds), condition];
    let after: estypes.SortResults | undefined;
    for (let hasMore = companyIds.length > 0; hasMore; hasMore = after !== undefined) {
      const { hits } = await this.search(filter, {
        size: PAGE_SIZE,
        // Colleagues stay together, so that those who are projected again share one reading of their company.
        sort: ["companyId", "id"],
        search_after: after,
        stored_fields: "_none_",
        docvalue_fields: columns,
      });
      for (const hit of hits.hits) contacts.push(read(hit));
      after = hits.hits[PAGE_SIZE - 1]?.sort;
    }
    return contacts;
  }

  private isA(objectType: ObjectType): Query {
    return { term: { partition: partitionOf(this.workspace, objectType) } };
  }

  private search<Aggregations>(filter: Query[], request: estypes.SearchRequest) {
    return this.engine.client.search<unknown, Aggregations>({
      index: this.index,
      allow_partial_search_results: false,
      track_total_hits: false,
      request_cache: false,
      query: { bool: { filter } },
      ...request,
    });
  }
}
