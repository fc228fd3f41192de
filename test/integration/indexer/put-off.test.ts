import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { settleLane } from "../../../indexer/project/settle.js";
import { BATCH_RECORDS, Backlog } from "../../../indexer/queue/backlog.js";
import { Queues } from "../../../indexer/queue/queues.js";
import { Records } from "../../../indexer/store/records.js";
import { createToolbox } from "../../../src/tools/index.js";
import { useInstallation } from "../../support/installation.js";
import { charge, companyOf, contactOf, customer, refuseText } from "./answers.js";

const site = useInstallation();
let queues: Queues;
beforeAll(() => {
  queues = new Queues(site.config);
});
afterAll(() => queues.close());

const charges = (count) => Array.from({ length: count }, (_, n) => charge(n, "ines", 100));

/** Sends the first batch of a longer import, and settles that alone. No other settle runs until `resume`. */
async function midImport(records, before = []) {
  const shop = site.workspace();
  const payers = ["ines", "omar"].map((id) => customer(id, { companyId: "heron", mrrDollars: 50 }));
  await shop.import([{ type: "company", id: "heron" }, ...payers]);
  await shop.import(before);
  const backlog = Backlog.of(queues, shop.name);
  await backlog.lane.settles.pause();
  await expect.poll(() => backlog.lane.settles.getActiveCount()).toBe(0);
  const submission = await site.intake.begin(shop.name);
  for (const [line, record] of records.entries()) expect(await submission.add(line + 1, record)).toBeNull();
  await expect.poll(() => backlog.dirty()).toHaveLength(1);
  await settleLane(site.engine, queues, backlog, new AbortController().signal);
  const totals = async () => [(await contactOf(shop, "ines")).ltvDollars, (await companyOf(shop, "heron")).ltvDollars];
  return { shop, submission, backlog, totals, resume: () => backlog.lane.settles.resume() };
}

/** From a server that has just started, so that no note is older than the data. */
const notesOf = async ({ caller }) =>
  (await createToolbox(site.engine, { cursorSecret: "s" }).call(caller, "search_companies", {})).notes.join();

function notesInSixMinutes(shop) {
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 6 * 60_000);
  return notesOf(shop).finally(() => later.mockRestore());
}

test("totals wait while an import has more to come, a note says so, and they are whole when it returns", async () => {
  const { shop, submission, backlog, totals, resume } = await midImport(charges(BATCH_RECORDS + 1));
  expect((await shop.call("search_activity", { count: "exact" })).total).toBe(BATCH_RECORDS);
  expect(await totals()).toEqual([0, 0]);
  expect(await notesOf(shop)).toContain("An import has not finished");
  expect((await site.intake.status()).backlog).toBeGreaterThan(0);

  const finished = submission.finish({ wait: true });
  await expect.poll(() => backlog.dirty()).toHaveLength(2);
  await resume();
  await finished;
  expect(await totals()).toEqual([BATCH_RECORDS + 1, BATCH_RECORDS + 1]);
  expect(await notesOf(shop)).toBe("");
});

test("another sender's receipt covers what an import has put off, and does not end the import", async () => {
  const { shop, submission, backlog, totals, resume } = await midImport(charges(BATCH_RECORDS + 1));
  const written = shop.import([{ type: "team_member", id: "maya", name: "Maya" }]);
  await expect.poll(() => backlog.dirty()).toHaveLength(2);
  await resume();
  await written;
  expect(await totals()).toEqual([BATCH_RECORDS, BATCH_RECORDS]);
  await shop.import([{ type: "team_member", id: "tom", name: "Tom" }]);
  expect(await notesOf(shop)).toContain("An import has not finished");
  await submission.finish({ wait: true });
  expect(await notesOf(shop)).toBe("");
});

test("an import that stops half way leaves the totals of what it sent, and its note expires", async () => {
  const { shop, totals, resume } = await midImport(charges(BATCH_RECORDS + 1));
  await resume();
  await expect.poll(async () => (await site.intake.status()).backlog).toBe(0);
  expect(await totals()).toEqual([BATCH_RECORDS, BATCH_RECORDS]);
  expect(await notesOf(shop)).toContain("An import has not finished");
  expect(await notesInSixMinutes(shop)).toBe("");
});

test("the note stays for as long as no worker writes the totals that were put off", async () => {
  const { shop, resume } = await midImport(charges(BATCH_RECORDS + 1));
  const notes = await notesInSixMinutes(shop);
  await resume();
  expect(notes).toContain("An import has not finished");
});

test("an erased customer leaves its company at once, even in the middle of an import", async () => {
  const { shop, resume } = await midImport([{ type: "erasure", id: "omar" }, ...charges(BATCH_RECORDS)]);
  expect(await companyOf(shop, "heron")).toMatchObject({ contactCount: 1, mrrDollars: 50 });
  await resume();
});

test("what an import brings for an erased customer is purged with its own batch", async () => {
  const late = charge("late", "omar", 700);
  const { shop, resume } = await midImport([late, ...charges(BATCH_RECORDS)], [{ type: "erasure", id: "omar" }]);
  const id = shop.id("charge", "late");
  expect((await new Records(site.engine, shop.name).get([id])).get(id).layers).toEqual([]);
  await resume();
});

test("an import fails when a total that it put off cannot be indexed", async () => {
  const titled = customer("ines", { jobTitle: "Buyer" });
  const { submission, backlog, resume } = await midImport([...charges(BATCH_RECORDS), customer("last")], [titled]);
  const relent = await refuseText(site.engine, site.engine.names.graph, "jobTitle");
  const finished = submission.finish({ wait: true }).catch((error) => error.message);
  await expect.poll(() => backlog.dirty()).toHaveLength(2);
  await resume();
  const outcome = await finished;
  await relent();
  expect(outcome).toContain("could not be indexed");
});

test("an import of exactly one batch has no sequel to wait for", async () => {
  const shop = site.workspace();
  await shop.import([customer("ines")]);
  await shop.import(charges(BATCH_RECORDS));
  expect((await contactOf(shop, "ines")).ltvDollars).toBe(BATCH_RECORDS);
});
