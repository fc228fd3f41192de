import type { estypes } from "@elastic/elasticsearch";
import { UserError } from "../model/errors.js";
import type { Engine } from "./client.js";
import { errorTypeOf } from "./failures.js";
import type { Property } from "./graph-mapping.js";

/** The shape of a file in `mappings/`. */
export interface IndexDefinition {
  settings?: object;
  mappings: object;
}

/**
 * OpenSearch alone holds a refresh, for up to ten seconds, while it merges small segments. It can also be set to copy
 * segments to replicas, which then lack what a refresh has made searchable.
 */
async function settingsForPromptRefresh({ client }: Engine): Promise<object> {
  const { version } = await client.info();
  return "distribution" in version ? { "merge_on_flush.enabled": false, "replication.type": "DOCUMENT" } : {};
}

/** Creates an index unless it exists. Several processes may do so at once. */
export async function ensureIndex(
  engine: Engine,
  index: string,
  { settings, mappings }: IndexDefinition,
  ...aliases: string[]
): Promise<void> {
  if (await engine.client.indices.exists({ index })) return;
  try {
    await engine.client.indices.create({
      index,
      // Replicas follow the nodes that exist, so a single node is healthy too.
      settings: {
        number_of_shards: engine.shards,
        auto_expand_replicas: `0-${engine.replicas}`,
        // OpenSearch cannot reopen a shard while a scroll holds it, and by default gives up for good within a minute.
        "allocation.max_retries": 100,
        ...(await settingsForPromptRefresh(engine)),
        ...settings,
      },
      mappings: mappings as estypes.MappingTypeMapping,
      aliases: Object.fromEntries(aliases.map((alias) => [alias, {}])),
    });
  } catch (error) {
    const zones = Number(/multiple of total awareness attributes \[(\d+)\]/.exec(String(error))?.[1]);
    if (zones) {
      throw new UserError(
        `The engine balances each index over ${zones} zones, and refuses INDEX_REPLICAS=${engine.replicas}. Set INDEX_REPLICAS=${zones - 1}.`,
      );
    }
    if (errorTypeOf(error) !== "resource_already_exists_exception") throw error;
    await engine.client.cluster.health({ index, wait_for_status: "yellow" });
  }
}

type Properties = Record<string, Property>;

/** The wanted properties that a mapping lacks. An index's mapping can only be added to. */
export function missingProperties(
  wanted: Properties,
  present: Properties = {},
): Record<string, estypes.MappingProperty> {
  const missing = Object.entries(wanted).flatMap(([name, property]): [string, object][] => {
    if (!present[name]) return [[name, property]];
    const properties = missingProperties(property.properties ?? {}, present[name].properties);
    return Object.keys(properties).length > 0 ? [[name, { properties }]] : [];
  });
  return Object.fromEntries(missing) as Record<string, estypes.MappingProperty>;
}

/** A blocked index stays green and goes on answering, while every write to it is retried without end. */
export async function writeBlocks({ client, names }: Engine): Promise<string[]> {
  const indices = await client.indices.getSettings({
    index: [names.records, names.graph],
    name: "index.blocks.*",
    flat_settings: true,
    ignore_unavailable: true,
  });
  return Object.entries(indices).flatMap(([name, { settings = {} }]) =>
    Object.entries(settings)
      .filter(([, value]) => value === "true")
      .map(([block]) => `${name} has ${block} set, so accepted records wait. A nearly full disk is the usual cause.`),
  );
}
