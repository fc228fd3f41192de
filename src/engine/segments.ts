import type { Engine } from "./client.js";

// Every segment adds to the cost of every search, and a large load leaves a dozen or more.

const FEWEST_WRITTEN = 10_000;
/** Merging rewrites the whole index, so it is worth it only once much of that is new or replaced. */
const LEAST_SHARE = 0.25;
/** Beyond this, segments would outgrow the 5 GB up to which the engine goes on merging them by itself. */
const MOST_DOCUMENTS_A_SHARD = 5_000_000;

/** Has the engine merge the graph in the background, where a load calls for it. No answer depends on it. */
export async function compactAfterLoad({ client, names }: Engine, written: number): Promise<void> {
  if (written < FEWEST_WRITTEN) return;
  const index = names.graph;
  try {
    const [{ count, _shards }, { _all }] = await Promise.all([
      client.count({ index }),
      client.indices.stats({ index, metric: "docs" }),
    ]);
    const replaced = _all.primaries?.docs?.deleted ?? 0;
    if (written + replaced < count * LEAST_SHARE || count > MOST_DOCUMENTS_A_SHARD * _shards.total) return;
    // Replaced documents are kept until they are behind a commit.
    await client.indices.flush({ index });
    await client.indices.forcemerge({ index, max_num_segments: 1, wait_for_completion: false });
  } catch {
    // The load is searchable all the same, and must not be reported as failed.
  }
}

/** OpenSearch alone holds a refresh, for up to ten seconds, while it merges small segments. */
export async function settingsForPromptRefresh({ client }: Engine): Promise<object> {
  const { version } = await client.info();
  return "distribution" in version ? { "merge_on_flush.enabled": false } : {};
}
