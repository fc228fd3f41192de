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
  /** The lists of people's and companies' names were left out. */
  lacksNames?: boolean;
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
