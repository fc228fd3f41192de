import { setTimeout as sleep } from "node:timers/promises";
import { type Generation, refresh } from "../../src/engine/index.js";
import { SCHEMA_TTL_MS } from "../../src/model/entities.js";
import { ACTIVITY_KINDS, kindOf, typesWith } from "../../src/model/kinds/index.js";
import type { Role } from "../../src/model/kinds/kind.js";
import { SETTINGS_ID } from "../../src/model/kinds/workspace.js";
import type { Dirty } from "../queue/backlog.js";
import type { Queues } from "../queue/queues.js";
import { chunksOf, inPieces } from "../store/batching.js";
import { isCompanyId, isCustomerId, typeOfId } from "../store/change.js";
import { type Families, type Family, inFamilies, memberIdsOf } from "../store/families.js";
import { isDomainKey } from "../store/look-up-keys.js";
import { purge } from "../store/purge.js";
import { LIVE, type Query, type Records, withAny } from "../store/records.js";
import { linksOf, type StoredRecord } from "../store/stored.js";
import { hasContestedLinks, type Links } from "./links.js";
import type { Projection } from "./projection.js";

const RECORDS_A_READ = 1000;
const IS_ACTIVITY = withAny("type", ACTIVITY_KINDS);
const NOT_LIVE: Query = { bool: { must_not: LIVE } };
const IS_CUSTOMER = withAny("type", ["customer"]);

const withRole = (ids: Iterable<string>, role: Role): Set<string> =>
  new Set([...ids].filter((id) => kindOf(typeOfId(id)).role === role));

function addAll<T>(set: Set<T>, items: Iterable<T>): void {
  for (const item of items) set.add(item);
}

/** Follows one workspace's dirty ids to every document in one generation that depends on them. */
export class Settlement {
  /** The customer ids that were found to be erased. */
  readonly erased = new Set<string>();
  /** The customers and companies whose totals are left for a later round. */
  readonly owed = new Set<string>();
  private readonly changed: Set<string>;
  private readonly withDependants: Set<string>;
  private readonly activity: Set<string>;
  private readonly customers = new Set<string>();
  private readonly companies = new Set<string>();
  /** Customers whose company may be another now, and those for whom that is so unless they name one. */
  private readonly relinked = new Set<string>();
  private readonly relinkedByDomain = new Set<string>();

  constructor(
    private readonly records: Records,
    private readonly queues: Queues,
    private readonly target: Generation,
    private readonly projection: Projection,
    entries: Dirty[],
    private readonly mayPutOff: boolean,
  ) {
    this.changed = new Set(entries.flatMap(({ changed }) => changed));
    this.withDependants = new Set(entries.flatMap(({ withDependants }) => withDependants));
    this.activity = withRole(this.changed, "activity");
    this.addOwners([...this.changed, ...entries.flatMap(({ owners }) => owners)]);
  }

  async run(): Promise<void> {
    const { records, projection } = this;
    const read = async (ids: string[]): Promise<StoredRecord[]> => [...(await records.get(ids)).values()];
    const standalone = withRole(this.changed, "standalone");

    await this.addDependantsOfSettings();
    await this.addDependantsOfPricing();
    await inFamilies(records, withRole(this.changed, "company"), (families) => this.addDependantsOfCompanies(families));
    await this.putOffTotals(this.customers);
    addAll(this.customers, [...this.relinked, ...this.relinkedByDomain]);

    await inPieces(standalone, RECORDS_A_READ, async (ids) => projection.standalone(await read(ids)));
    await inFamilies(records, this.customers, (families) => this.settleCustomers(families));
    await inPieces(this.activity, RECORDS_A_READ, async (ids) => this.settleActivity(await read(ids)));
    await refresh(records.engine, this.target.index);
    const changesSchema = [...standalone].some((id) => ["workspace", "custom_field"].includes(typeOfId(id)));
    const readersCatchUp = changesSchema ? sleep(SCHEMA_TTL_MS) : null;

    await this.putOffTotals(this.companies);
    if (this.companies.size > 0) {
      await projection.renewEpoch();
      await inFamilies(records, this.companies, (families) => projection.companies(families));
      await refresh(records.engine, this.target.index);
    }
    await readersCatchUp;
  }

  /** Takes out those whose own records are as they were. */
  private async putOffTotals(owners: Set<string>): Promise<void> {
    // An erasure ends by dropping the links that a repeat would need to find the company.
    if (!this.mayPutOff || this.erased.size > 0) return;
    const unchanged = [...owners].filter((id) => !this.changed.has(id));
    // One of these may be erased, and what has just been stored for it must not stay.
    const gone = new Set(await this.records.idsWithAny("id", unchanged.filter(isCustomerId), NOT_LIVE));
    for (const id of unchanged) if (!gone.has(id) && owners.delete(id)) this.owed.add(id);
  }

  private addOwners(ids: string[]): void {
    addAll(this.customers, ids.filter(isCustomerId));
    addAll(this.companies, ids.filter(isCompanyId));
  }

  private async addOwnersOf(...filter: Query[]): Promise<void> {
    for await (const page of this.records.scan(...filter)) this.addOwners(page.flatMap(linksOf));
  }

  private async addDependantsOfSettings(): Promise<void> {
    // Any settings record may have changed a rate.
    if (this.changed.has(SETTINGS_ID)) await this.addOwnersOf(withAny("type", typesWith("billing")), LIVE);
    if (!this.withDependants.has(SETTINGS_ID)) return;
    addAll(this.relinkedByDomain, await this.records.ids(IS_CUSTOMER, LIVE));
    addAll(this.companies, await this.records.ids(withAny("type", ["company"])));
  }

  private async addDependantsOfPricing(): Promise<void> {
    for (const ids of chunksOf(withRole(this.withDependants, "pricing"), RECORDS_A_READ))
      await this.addOwnersOf(withAny("uses", ids));
  }

  /** Contacts and activity hold a company's kept id, so they follow its aliases, its domains and whether it is live. */
  private async addDependantsOfCompanies(families: Families): Promise<void> {
    const { records } = this;
    const members = this.withOtherLinks(families).flatMap((family) => family.members);
    const aliased = members.filter(({ alias }) => alias).map(({ id }) => id);
    const [naming, atDomains, activity] = await Promise.all([
      records.idsWithAny("parent", aliased, IS_CUSTOMER),
      records.idsWithAny("keys", members.flatMap(linksOf).filter(isDomainKey), IS_CUSTOMER),
      records.idsWithAny(
        "uses",
        members.map(({ id }) => id),
        IS_ACTIVITY,
      ),
    ]);
    addAll(this.relinked, naming);
    addAll(this.relinkedByDomain, atDomains);
    addAll(this.activity, activity);
  }

  private async settleCustomers(families: Families): Promise<void> {
    const { records } = this;
    const erased = families.all.filter((family) => family.erased);
    await purge(records, this.queues, erased);
    addAll(this.erased, erased.flatMap(memberIdsOf));

    const links = await this.projection.customers(families);
    addAll(
      this.companies,
      links.companies.all.map(({ id }) => id),
    );

    const moved = new Set([
      ...erased,
      ...this.withOtherLinks(families),
      ...families.all.filter((family) => this.isRelinked(family, links)),
    ]);
    for (const ids of chunksOf([...moved].flatMap(memberIdsOf), RECORDS_A_READ)) {
      for await (const page of records.scan(withAny("parent", ids), IS_ACTIVITY)) {
        await this.settleActivity(page);
        for (const { id } of page) this.activity.delete(id);
      }
    }
  }

  private async settleActivity(activity: StoredRecord[]): Promise<void> {
    await this.projection.activity(activity);
    addAll(this.companies, activity.flatMap(linksOf).filter(isCompanyId));
  }

  private isRelinked(family: Family, links: Links): boolean {
    const isAmong = (ids: Set<string>): boolean => family.members.some(({ id }) => ids.has(id));
    return isAmong(this.relinked) || (isAmong(this.relinkedByDomain) && links.of(family)?.by !== "supplied");
  }

  /** Those that may have come alive, ceased to be, or gained or lost an id, a company or a domain. */
  private withOtherLinks(families: Families): Family[] {
    const causes = families.all.flatMap(memberIdsOf).filter((id) => this.withDependants.has(id));
    const affected = new Set(families.everKeptIdsOf(causes).map((id) => families.of(id)));
    const wasEdited = ({ members }: Family): boolean => members.some(({ id }) => this.changed.has(id));
    return families.all.filter((family) => affected.has(family) || (wasEdited(family) && hasContestedLinks(family)));
  }
}
