import type { estypes } from "@elastic/elasticsearch";
import { anyOf, type Clause } from "./clauses.js";
import type { GraphRequest } from "./graph.js";

const FIRST_SAMPLE = 500;

/**
 * Whether any record meets each clause. One record proves that, so a sample settles the common ones, and the next,
 * larger, is drawn from the records that meet one of the rest. The cost then hardly grows with the workspace.
 */
export async function areMet(
  clauses: Clause[],
  search: (request: GraphRequest) => Promise<estypes.SearchResponse>,
): Promise<boolean[]> {
  const left = new Map(clauses.entries());
  for (let sample = FIRST_SAMPLE; left.size > 0; sample = Math.min(4 * sample, 2 ** 30)) {
    const { aggregations, terminated_early } = await search({
      filter: [anyOf([...left.values()])],
      size: 0,
      terminate_after: sample,
      aggs: { met: { filters: { filters: Object.fromEntries(left) } } },
    });
    const { buckets = {} } = (aggregations?.met ?? {}) as { buckets?: Record<string, { doc_count: number }> };
    const proven = [...left.keys()].filter((place) => buckets[place]?.doc_count);
    for (const place of proven) left.delete(place);
    if (proven.length === 0 || terminated_early === false) break;
  }
  return clauses.map((_, place) => !left.has(place));
}
