import { allOf, anyOf, negate, type Query } from "../../filters/clauses.js";
import { toQuery } from "../../filters/query.js";
import { type Field, NATIVE_FIELDS } from "../../model/fields.js";
import { maySearchCompanies, type Noting } from "./gaps.js";
import { some } from "./wording.js";

// Where a field means less than its name suggests, so that an exact answer is not the one that was meant.

/** A contact has each of these twice: its own, and as `company.FIELD`. */
export const SHARED_WITH_COMPANY = ["plan", "renewsAt", "ownerId", "country", "countryCode"];

const HAS_MRR: Query = { range: { mrrDollars: { gt: 0 } } };

const fieldOf = (objectType: "contact" | "company", name: string): Field =>
  (NATIVE_FIELDS[objectType] as readonly Field[]).find((field) => field.name === name) as Field;
const present = (field: Field): Query => toQuery({ field, test: { kind: "present" }, not: false });

/** With `ofPayers`, the call is about MRR, to which the other contacts add nothing. */
export async function onlyOnCompany(noting: Noting, name: string, ofPayers: boolean): Promise<string[]> {
  const carried = fieldOf("contact", `company.${name}`);
  const isHidden = carried.scope && !noting.caller.scopes.includes(carried.scope);
  if (isHidden || !noting.schema.features.has(`contact.${carried.name}`)) return [];
  const lacking = [negate(present(fieldOf("contact", name))), present(carried)];
  const count = await noting.profile.count("contact", ...lacking, ...(ofPayers ? [HAS_MRR] : []));
  if (count === 0) return [];
  return [
    `A contact's own ${name} misses ${some(count, "contact")} whose company has one; use ${carried.name} for that.`,
  ];
}

/** Whoever gets the invoices may never log in or write, while colleagues do every day. */
export async function payersAreNotUsers({ caller, schema, profile }: Noting): Promise<string[]> {
  if (!schema.features.has("accounts") || !maySearchCompanies(caller)) return [];
  const count = await profile.count("company", HAS_MRR, { range: { contactCount: { gt: 1 } } });
  if (count === 0) return [];
  return [
    `This pairs each person's billing with that person's activity alone, though colleagues share the account at ` +
      `${some(count, "paying company")}; for whole accounts, use search_companies or company predicates.`,
  ];
}

export async function formerPlans({ schema, profile }: Noting, objectType: "contact" | "company"): Promise<string[]> {
  if (!schema.features.has("accounts")) return [];
  const lapsed = [{ term: { lifecycleStage: "signup" } }, present(fieldOf(objectType, "trialEndsAt"))];
  const gone = anyOf([{ term: { lifecycleStage: "churned" } }, allOf(lapsed)]);
  const count = await profile.count(objectType, gone, present(fieldOf(objectType, "plan")));
  if (count === 0) return [];
  const remedy = objectType === "company" ? "paying eq true" : "on lifecycleStage";
  return [
    `A plan stays after a churn or a lapsed trial, as it has for ${some(count, objectType)}; ` +
      `for those that pay now, filter ${remedy}.`,
  ];
}
