import { randomUUID } from "node:crypto";
import type { TransportRequestOptions } from "@elastic/elasticsearch";
import type { Engine } from "./client.js";

// A workspace's revision names one state of its part of the graph. Reading it is far quicker than counting again.

interface Marker {
  state: { revision?: string };
}

const markerId = (workspace: string): string => `revision/${workspace}`;

/**
 * `write` must leave all that it wrote searchable. Meanwhile, and after a failure, the workspace has no revision,
 * since any refresh can show a part of the work.
 */
export async function revise<T>({ client, names }: Engine, workspace: string, write: () => Promise<T>): Promise<T> {
  const mark = (state: Marker["state"]): Promise<unknown> =>
    client.index<Marker>({ index: names.records, id: markerId(workspace), document: { state }, require_alias: true });
  await mark({});
  const result = await write();
  await mark({ revision: randomUUID() });
  return result;
}

export async function readRevision(
  { client, names }: Engine,
  workspace: string,
  options: TransportRequestOptions,
): Promise<string | undefined> {
  const request = { index: names.records, id: markerId(workspace) };
  return (await client.get<Marker>(request, { ...options, ignore: [404] }))._source?.state.revision;
}
