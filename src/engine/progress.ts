import { randomUUID } from "node:crypto";
import type { TransportRequestOptions } from "@elastic/elasticsearch";
import type { Engine } from "./client.js";

/** How far the writing of one workspace has got. Reading it is far quicker than counting anything again. */
export interface Progress {
  /** Names one state of its part of the graph. Absent during a write, since any refresh can show a part of that. */
  revision?: string;
  /** When an import last had more to come. Absent once it has ended. */
  loadingAt?: number;
}

const SILENCE_MS = 5 * 60_000;

/** An import that has long been silent has stopped, but it is unfinished until the totals of what it sent are written. */
export const isLoading = ({ revision, loadingAt }: Progress, now: number): boolean =>
  loadingAt !== undefined && (revision === undefined || now - loadingAt < SILENCE_MS);

const markerId = (workspace: string): string => `revision/${workspace}`;

async function note({ client, names }: Engine, workspace: string, state: Progress): Promise<void> {
  await client.index({ index: names.records, id: markerId(workspace), document: { state }, require_alias: true });
}

export const noteWriting = (engine: Engine, workspace: string, loadingAt?: number): Promise<void> =>
  note(engine, workspace, { loadingAt });

/** All that was written must be searchable by now. */
export const noteWritten = (engine: Engine, workspace: string, loadingAt?: number): Promise<void> =>
  note(engine, workspace, { loadingAt, revision: randomUUID() });

export async function readProgress(
  { client, names }: Engine,
  workspace: string,
  options?: TransportRequestOptions,
): Promise<Progress> {
  const request = { index: names.records, id: markerId(workspace) };
  return (await client.get<{ state: Progress }>(request, { ...options, ignore: [404] }))._source?.state ?? {};
}
