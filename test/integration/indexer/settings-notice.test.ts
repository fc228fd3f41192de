import { expect, test } from "vitest";
import { openDebt, readProgress, withProgress } from "../../../src/engine/index.js";
import { useInstallation } from "../../support/installation.js";

const site = useInstallation();

/** Gives the debts that a read learns of, where one is noted after the progress was fetched beside it. */
async function debtsSeenBy(settings, finish) {
  const { name } = site.workspace();
  await site.worker.close();
  let fetched: () => void;
  const wasFetched = new Promise<void>((resolve) => {
    fetched = resolve;
  });
  const read = async () => {
    await wasFetched;
    await openDebt(site.engine, name, "a batch", { since: Date.now(), settings });
    return finish();
  };
  const [, { debts }] = await withProgress(read, () => readProgress(site.engine, name).finally(fetched));
  return Object.values(debts).map((debt) => debt.settings);
}

test("a read that lasts until new settings may be stored learns of them", async () => {
  expect(await debtsSeenBy(["timeZone"], () => "an answer")).toEqual([["timeZone"]]);
});

test("a read that fails is judged by the progress after it, however soon it ends", async () => {
  expect(await debtsSeenBy([], () => Promise.reject(new Error("The schema has changed.")))).toEqual([[]]);
});
