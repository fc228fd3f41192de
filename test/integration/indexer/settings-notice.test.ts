import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { Records } from "../../../indexer/store/records.js";
import { readSettings } from "../../../indexer/store/settings.js";
import { readProgress, withProgress } from "../../../src/engine/index.js";
import { useInstallation } from "../../support/installation.js";

const site = useInstallation();
afterEach(() => vi.restoreAllMocks());

/** Gives how often the progress was fetched for a read that goes on after the first fetch. */
async function fetchesFor(workspace, rest) {
  const fetch = vi.fn(() => readProgress(site.engine, workspace));
  const read = async () => {
    await vi.waitUntil(() => fetch.mock.settledResults[0]?.type === "fulfilled", { interval: 1, timeout: 10_000 });
    await rest();
  };
  await withProgress(read, fetch);
  return fetch.mock.calls.length;
}

test("a read that lasts until a new time zone is stored looks at the progress again", async () => {
  const shop = site.workspace();
  await shop.import([{ type: "customer", id: "ana" }]);
  const records = new Records(site.engine, shop.name);
  let importing: Promise<unknown> | undefined;
  const untilStored = async () => {
    importing = shop.import([{ type: "workspace", id: "settings", timeZone: "Asia/Tokyo" }]);
    while ((await readSettings(records)).timeZone !== "Asia/Tokyo") await setTimeout(1);
  };
  expect(await fetchesFor(shop.name, untilStored)).toBe(2);
  await importing;
});

test("a read that ends at once takes one look, unless it fails", async () => {
  const { name } = site.workspace();
  vi.spyOn(performance, "now").mockReturnValue(performance.now());
  expect(await fetchesFor(name, () => {})).toBe(1);
  expect(await fetchesFor(name, () => Promise.reject(new Error("The schema has changed.")))).toBe(2);
});
