import type { estypes } from "@elastic/elasticsearch";
import type { Census } from "../../query/accounts.js";
import { allOf, anyOf, type Clause } from "../clauses.js";
import type { Workspace } from "../workspace.js";
import { IS_ACCOUNT } from "./left-out.js";

export const ofType = (objectType: string): Clause => ({ term: { objectType } });
export const HAS_HISTORY: Clause = { exists: { field: "revenueTerms.times" } };

export async function takeCensus(workspace: Workspace): Promise<Census> {
  const filters = {
    companies: ofType("company"),
    lonePayers: allOf([ofType("contact"), { term: { isAccount: true } }, HAS_HISTORY]),
    history: HAS_HISTORY,
    removed: allOf([ofType("absent"), { term: { status: "removed" } }]),
  };
  const { aggregations } = await workspace.search(["company", "contact", "absent"], {
    filter: [anyOf([IS_ACCOUNT, filters.removed])],
    size: 0,
    aggs: { census: { filters: { filters } } },
  });
  const census = aggregations?.census as estypes.AggregationsFiltersAggregate | undefined;
  const count = (name: keyof typeof filters): number =>
    (census?.buckets as Record<string, { doc_count: number }> | undefined)?.[name]?.doc_count ?? 0;
  return {
    hasCompanies: count("companies") > 0,
    hasLonePayers: count("lonePayers") > 0,
    hasHistory: count("history") > 0,
    removedIds: count("removed"),
  };
}
