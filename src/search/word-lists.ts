import {
  type Attribute,
  type Home,
  isParty,
  nativeFieldsOf,
  type Party,
  type Vocabulary,
  type WordList,
} from "../language/vocabulary.js";
import type { CustomField } from "../model/entities.js";
import { CUSTOM_PREFIX, customField, type Field } from "../model/fields.js";
import { CARRIED_OPENLY } from "../model/kinds/company.js";
import { ACTIVITY_KINDS } from "../model/kinds/index.js";
import { type Caller, LIST_SCOPE } from "../model/scopes.js";
import { READING, valueTerm } from "../model/values/custom-terms.js";
import { ENRICHMENT_STATUSES } from "../model/values/enums.js";
import { has } from "../query/conditions.js";
import { maySearch } from "../query/context.js";
import { activeDefinitions, seesCustomFields } from "../query/fields.js";
import { type Aggregations, totalOf } from "./buckets.js";
import { allOf, type Clause } from "./clauses.js";
import { compile } from "./compile.js";
import type { Graph, Searched } from "./graph.js";
import { areMet } from "./proofs.js";
import { HAS_HISTORY, ofType } from "./revenue/census.js";

export type Terms = { buckets: { key: string }[]; sum_other_doc_count: number };

/** A text field with more values than this holds remarks or codes, which nobody asks for bare. */
const FEW = 300;
const MOST_TEXT_FIELDS = 30;
const MOST_CHECKED_FIELDS = 100;
/** How many values of each native field are read. Together they stay under the engine's limit of 65,535 buckets. */
const LISTED: Record<Party | "activity", Record<string, number>> = {
  contact: { name: 10_000, companyName: 10_000, tags: 10_000, jobTitle: 10_000, plan: 2000, country: 2000 },
  company: { name: 10_000, tags: 2000, industry: 2000, plan: 2000, country: 2000 },
  activity: { title: FEW, stage: FEW, priority: FEW, pipeline: FEW, tags: FEW, failureReason: FEW, currency: FEW },
};
export const NAME_FIELDS = ["name", "companyName"];
/** With more contacts and companies, listing their names is most of the work. */
const FEW_PARTIES = 10_000;
/** These are 0 where nothing was recorded. */
const ZERO_IS_NONE = /^(mrrDollars|ltvDollars|amountRefundedCents|amountDisputedCents)$/;

export const keysOf = (terms: unknown): string[] =>
  (terms as Terms | undefined)?.buckets.map(({ key }) => key).sort() ?? [];

/** One field of one home, and where the index has it. */
interface Source {
  attribute: Attribute;
  /** Without it, the field is taken to be filled. */
  filled?: Clause;
  terms?: { field: string; size: number; include?: string };
  /** What each of its terms starts with. */
  prefix?: string;
  options?: Pick<WordList, "values" | "labels">;
}

function nativeSource(home: Home, field: Field, path = field.name): Source {
  const { name, type, unit } = field;
  // Titles are words only where they name an event or a product.
  const size =
    name === "title" && !/^(event|charge)$/.test(home) ? undefined : LISTED[isParty(home) ? home : "activity"][name];
  return {
    attribute: { home, name, type, unit },
    filled: ZERO_IS_NONE.test(name) ? { range: { [path]: { gt: 0 } } } : compile(has({ ...field, name: path })),
    terms: size ? { field: path, size } : undefined,
    options: name === "enrichmentStatus" ? { values: ENRICHMENT_STATUSES } : undefined,
  };
}

function customSource(home: Home, definition: CustomField, at: number): Source {
  const field = customField(definition);
  const { options, label, key } = definition;
  const prefix = valueTerm(field.custom?.slots[0] ?? "", READING.text, "");
  const isWorded = !field.values && /^(text|enum)$/.test(field.type) && at < MOST_TEXT_FIELDS;
  return {
    attribute: { home, name: CUSTOM_PREFIX + key, type: field.type, label },
    filled: at < MOST_CHECKED_FIELDS ? compile(has(field)) : undefined,
    terms: isWorded ? { field: "custom.exact", include: `${prefix}.*`, size: FEW } : undefined,
    prefix,
    options: field.values && { values: field.values, labels: options.map((option) => option.label) },
  };
}

/**
 * Reads from the index the words that one caller's questions may use. It holds nothing that their scopes hide.
 * A large workspace's names are read only where they are needed.
 */
export async function readVocabulary(graph: Graph, caller: Caller, needsNames: boolean): Promise<Vocabulary> {
  const { workspace, scopes } = caller;
  const schema = await graph.schema(workspace);
  const counted = { size: 0, track_total_hits: FEW_PARTIES + 1 };
  const lacksNames =
    !needsNames && totalOf(await graph.search(workspace, ["contact", "company"], counted)) > FEW_PARTIES;
  const shows = ({ scope }: Field): boolean => !scope || scopes.includes(scope);
  const sourcesOf = (home: Home): Source[] => {
    const defined = seesCustomFields(caller, home) ? activeDefinitions(schema, home) : [];
    const textFirst = defined.toSorted((a, b) => Number(b.fieldType === "text") - Number(a.fieldType === "text"));
    return [
      ...nativeFieldsOf(home)
        .filter(shows)
        .map((field) => nativeSource(home, field)),
      ...textFirst.map((each, at) => customSource(home, each, at)),
    ];
  };
  const metIn = (searched: Searched, clauses: Clause[], among: Clause[] = []): Promise<boolean[]> =>
    areMet(clauses, ({ filter = [], ...request }) =>
      graph.search(workspace, searched, { ...request, filter: [...among, ...filter] }),
    );
  const read = async (objectType: Party | "activity", sources: Source[], filter: Clause[] = []) => {
    // Those that are not checked come last.
    const clauses = sources.flatMap((source) => source.filled ?? []);
    const met = await metIn(objectType, clauses, filter);
    const filled = sources.map((_, at) => met[at] ?? true);
    const isListed = ({ attribute, terms }: Source): boolean =>
      terms !== undefined && !(lacksNames && NAME_FIELDS.includes(attribute.name));
    const aggs: Aggregations = Object.fromEntries(
      sources.flatMap((source, at) => (filled[at] && isListed(source) ? [[`list${at}`, { terms: source.terms }]] : [])),
    );
    const { aggregations: results = {} } =
      Object.keys(aggs).length > 0 ? await graph.search(workspace, objectType, { size: 0, aggs, filter }) : {};
    return sources.map((source, at) => {
      const { attribute, options, prefix = "" } = source;
      const terms = results[`list${at}`] as Terms | undefined;
      const isCut = Boolean(terms?.sum_other_doc_count);
      const isWorded = isListed(source) && !(isCut && (prefix || attribute.home === "charge"));
      const words =
        options ??
        (isWorded
          ? { values: keysOf(terms).map((key) => key.slice(prefix.length)), ...(isCut && { isCut }) }
          : undefined);
      return {
        attribute: filled[at] ? attribute : { ...attribute, empty: true as const },
        list: words && ({ home: attribute.home, field: attribute.name, ...words } as WordList),
      };
    });
  };

  const [seesContacts, seesCompanies, seesActivity] = (["contact", "company", "activity"] as const).map((type) =>
    maySearch(caller, type),
  );
  const census = [
    ofType("company"),
    allOf([ofType("contact"), { term: { isAccount: true } }]),
    { range: { ownMrrMills: { gt: 0 } } },
    HAS_HISTORY,
  ];
  const isOfKind = (kind: Home): Clause => ({ term: { kind } });
  const [[hasCompanies, hasLoneContacts, hasCompanyMrr, hasHistory], isHeld, team] = await Promise.all([
    metIn(["contact", "company"], census),
    metIn("activity", ACTIVITY_KINDS.map(isOfKind)),
    maySearch(caller, "team_member") ? graph.teamMembers(workspace) : [],
  ]);
  const kinds = ACTIVITY_KINDS.filter((_, at) => isHeld[at]);
  // Any token that reads contacts sees these fields of their companies.
  const carried = nativeFieldsOf("company").flatMap((field) =>
    (CARRIED_OPENLY as readonly string[]).includes(field.name)
      ? nativeSource("company", field, `company.${field.name}`)
      : [],
  );
  const found = await Promise.all([
    seesContacts ? read("contact", sourcesOf("contact")) : [],
    seesCompanies ? read("company", sourcesOf("company")) : seesContacts ? read("contact", carried) : [],
    ...ACTIVITY_KINDS.map((kind) =>
      seesActivity && kinds.includes(kind)
        ? read("activity", sourcesOf(kind), [isOfKind(kind)])
        : nativeFieldsOf(kind)
            .filter(shows)
            .map((field) => ({
              attribute: { ...nativeSource(kind, field).attribute, empty: true as const },
              list: undefined,
            })),
    ),
  ]);
  return {
    currency: schema.settings.currency,
    sellsTo: schema.settings.sellsTo ?? "people",
    homes: [
      "contact",
      ...(hasCompanies || !seesCompanies ? (["company"] as const) : []),
      ...(seesActivity ? kinds : ACTIVITY_KINDS),
    ],
    attributes: found.flat().map(({ attribute }) => attribute),
    // A contact's company may be only a name, and is asked for as any company is.
    lists: found
      .flat()
      .flatMap(({ list }) =>
        list?.field === "companyName" ? { ...list, home: "company", field: "name" } : (list ?? []),
      ),
    lacksNames,
    team: team.map(({ id, name, email }) => ({ id, name, email })),
    hasLoneContacts: Boolean(hasLoneContacts && scopes.includes(LIST_SCOPE.contact) && seesCompanies),
    hasCompanyMrr: Boolean(hasCompanyMrr && seesCompanies),
    hasHistory: Boolean(hasHistory),
  };
}
