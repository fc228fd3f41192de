import type { TeamMember } from "../model/entities.js";
import { type Field, NATIVE_FIELDS } from "../model/fields.js";
import { type ActivityKind, kindOf } from "../model/kinds/index.js";

export type Party = "contact" | "company";
/** What has fields: a party, or one kind of activity. */
export type Home = Party | ActivityKind;

export const isParty = (home: Home): home is Party => home === "contact" || home === "company";

/** A field on one home. */
export interface Attribute extends Pick<Field, "name" | "type" | "unit"> {
  home: Home;
  /** Only a custom field has one. */
  label?: string;
  /** No record has a value. */
  empty?: true;
}

/** The values that a field holds. Each array is indexed once, so never change one. */
export interface WordList {
  home: Home;
  field: string;
  values: readonly string[];
  /** What people call each value, where that differs. */
  labels?: readonly string[];
  /** It holds only the commonest. */
  isCut?: true;
}

/** What one caller may know of a workspace. */
export interface Vocabulary {
  currency: string;
  sellsTo: "people" | "companies";
  /** Those that have a record, or that the caller may not look at. */
  homes: readonly Home[];
  attributes: readonly Attribute[];
  lists: readonly WordList[];
  team: readonly Pick<TeamMember, "id" | "name" | "email">[];
  /** Some contacts have no company, so accounts are more than companies. */
  hasLoneContacts: boolean;
  /** Some MRR is recorded on companies themselves, so a sum over contacts would miss it. */
  hasCompanyMrr: boolean;
  hasHistory: boolean;
}

/** The registry's fields that a home has itself. */
export const nativeFieldsOf = (home: Home): Field[] =>
  isParty(home)
    ? NATIVE_FIELDS[home].filter(({ name }) => !name.startsWith("company."))
    : NATIVE_FIELDS.activity.filter(({ name }) => name in kindOf(home).attributes);

const placeOf = (of: WordList | Attribute): string => `${of.home} ${"field" in of ? of.field : of.name}`;

/** One list for each field. A list that gains nothing stays the same object. */
export function united(lists: readonly WordList[]): WordList[] {
  const byField = new Map<string, WordList>();
  for (const list of lists) {
    const first = byField.get(placeOf(list)) ?? list;
    const values = first === list ? list.values : [...new Set([...first.values, ...list.values])];
    const gains = values.length > first.values.length || (list.isCut && !first.isCut);
    byField.set(placeOf(list), gains ? { ...first, ...list, values } : first);
  }
  return [...byField.values()];
}

/** The words of a whole workspace, with those of the records that were written since they were counted. */
export function withRecent(whole: Vocabulary, recent: Vocabulary): Vocabulary {
  const attributes = new Map(whole.attributes.map((each) => [placeOf(each), each]));
  for (const each of recent.attributes)
    if (!each.empty || !attributes.has(placeOf(each))) attributes.set(placeOf(each), each);
  // A field that is filled and has no list holds too many values to be asked for bare.
  const unlisted = new Set(
    [whole, recent].flatMap(({ attributes, lists }) => {
      const listed = new Set(lists.map(placeOf));
      return attributes.flatMap((each) => (each.empty || listed.has(placeOf(each)) ? [] : placeOf(each)));
    }),
  );
  // What such a list lacks is looked up for each question.
  const lookedUp = new Set(whole.lists.filter(({ isCut, home }) => isCut && isParty(home)).map(placeOf));
  const lists = [...whole.lists, ...recent.lists.filter((list) => !lookedUp.has(placeOf(list)))];
  return {
    ...recent,
    homes: [...new Set([...whole.homes, ...recent.homes])],
    attributes: [...attributes.values()],
    lists: united(lists.filter((list) => !unlisted.has(placeOf(list)))),
    hasLoneContacts: whole.hasLoneContacts || recent.hasLoneContacts,
    hasCompanyMrr: whole.hasCompanyMrr || recent.hasCompanyMrr,
    hasHistory: whole.hasHistory || recent.hasHistory,
  };
}
