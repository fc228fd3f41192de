import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import type { Intake, Rejection, Submission } from "../../indexer/index.js";
import { ToolError } from "../model/errors.js";
import { readJsonRecords } from "../sources/files/json.js";
import { BodyReader, deferBodies, MEGABYTE, requireMediaType } from "./body.js";
import type { Gate } from "./gate.js";
import { HttpError } from "./http-error.js";
import type { Metrics } from "./metrics.js";

const MEDIA_TYPES = ["application/x-ndjson", "application/json", "application/ndjson", "application/jsonl"];
const LISTED_REJECTIONS = 1000;
/** 10 MB can hold five million bad lines, and explaining each would occupy the process for a minute. */
const GIVE_UP_AFTER_REJECTIONS = 50_000;
const RECORDS_PER_TURN = 200;

interface Options {
  intake: Intake;
  gate: Gate;
  metrics: Metrics;
  log: Logger;
}

interface Rejections {
  listed: Rejection[];
  count: number;
}

export async function recordsRoute(app: FastifyInstance, { intake, gate, metrics, log }: Options): Promise<void> {
  const bodies = new BodyReader({ eachBytes: 10 * MEGABYTE, totalBytes: 128 * MEGABYTE });
  deferBodies(app);

  app.post("/v1/records", async (request, reply) => {
    const clientLeft = new AbortController();
    reply.raw.once("close", () => reply.raw.writableEnded || clientLeft.abort());

    const credential = await gate.admit(request, ["ingest"]);
    const { workspace, scopes, identity } = credential.caller;
    if (!scopes.includes("ingest")) throw gate.insufficientScope(credential, ["ingest"]);
    if (!credential.confirmed) {
      throw new ToolError("unavailable", "The search engine is not answering. Send the records again shortly.");
    }
    const wait = waitOf(request);
    requireMediaType(request, MEDIA_TYPES);

    const { submission, rejections } = await bodies.read(
      request,
      async (chunks) => {
        const submission = await intake.begin(workspace, { whenBusy: "refuse" });
        return { submission, rejections: await submit(chunks, submission) };
      },
      workspace,
    );
    const { accepted } = await submission.finish({ wait, signal: clientLeft.signal });

    const { listed, count } = rejections;
    metrics.records.inc({ outcome: "accepted" }, accepted);
    metrics.records.inc({ outcome: "rejected" }, count);
    log.info({ workspace, caller: identity, accepted, rejected: count }, "records");
    reply.code(wait ? 200 : 202);
    return { accepted, rejected: listed, rejectedCount: count > listed.length ? count : undefined };
  });
}

function waitOf(request: FastifyRequest): boolean {
  const { wait = "false", ...others } = request.query as Record<string, unknown>;
  // Ignoring ?workspace= or ?dryRun= would write records where the sender did not mean them to go.
  if (Object.keys(others).length > 0) {
    throw new HttpError(400, "bad_request", "The only parameter is wait. The workspace comes from the token.");
  }
  if (wait !== "true" && wait !== "false") throw new HttpError(400, "bad_request", "wait is true or false.");
  return wait === "true";
}

async function submit(chunks: Buffer[], submission: Submission): Promise<Rejections> {
  const listed: Rejection[] = [];
  let count = 0;
  let seen = 0;
  for await (const record of readJsonRecords(chunks)) {
    const { line } = record;
    // The body is already in memory, so without this no tool call would be answered until it is done.
    if (++seen % RECORDS_PER_TURN === 0) await nextTurn();
    const rejection = "error" in record ? { line, message: record.error } : await submission.add(line, record.value);
    if (!rejection) continue;
    if (++count === GIVE_UP_AFTER_REJECTIONS) {
      listed.push({ line, message: `Stopped at the limit of ${count} bad records. Nothing after this one was read.` });
      break;
    }
    // That the rest went unread is always listed.
    if (count <= LISTED_REJECTIONS || "fatal" in record) listed.push(rejection);
  }
  return { listed, count };
}
