import { randomUUID } from "node:crypto";
import type { TransportRequestOptions } from "@elastic/elasticsearch";
import { refresh } from "./bulk.js";
import type { Engine } from "./client.js";

// A workspace's revision changes after each change to what its searches see. It is read in a fraction of the time
// that counting anything again would take.

interface Marker {
  state: { revision: string };
}

const markerId = (workspace: string): string => `revision/${workspace}`;

/** Makes what was written to a generation searchable, and then says so. */
export async function publish(engine: Engine, index: string, workspace: string): Promise<void> {
  await refresh(engine, index);
  const document: Marker = { state: { revision: randomUUID() } };
  await engine.client.index({ index: engine.names.records, id: markerId(workspace), document, require_alias: true });
}

/** Undefined until this release has written to the workspace. */
export async function readRevision(
  { client, names }: Engine,
  workspace: string,
  options: TransportRequestOptions,
): Promise<string | undefined> {
  const request = { index: names.records, id: markerId(workspace) };
  return (await client.get<Marker>(request, { ...options, ignore: [404] }))._source?.state.revision;
}
