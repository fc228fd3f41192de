import { expect, test } from "vitest";
import { useInstallation } from "../../support/installation.js";

const site = useInstallation();

test("the engine goes on trying to reopen a shard for longer than a scroll can hold it", async () => {
  await site.workspace().import([{ type: "customer", id: "ana" }]);
  const { client, names } = site.engine;
  const indices = await client.indices.getSettings({ index: [names.graph, names.records], flat_settings: true });
  expect(Object.values(indices).map(({ settings }) => settings["index.allocation.max_retries"])).toEqual([
    "100",
    "100",
  ]);
});
