import { expect, onTestFinished, test, vi } from "vitest";
import { GRAPH_DEFINITION } from "../../../src/engine/graph-mapping.js";
import { KINDS } from "../../../src/model/kinds/index.js";

test("the committed copy of the graph's mapping is current", () =>
  expect(`${JSON.stringify(GRAPH_DEFINITION, null, 2)}\n`).toMatchFileSnapshot("../../../mappings/graph.json"));

test("no two kinds share an id prefix", () => {
  const prefixes = KINDS.flatMap(({ prefix }) => prefix ?? []);
  expect(prefixes).toEqual([...new Set(prefixes)]);
});

test("a status added to a kind gets a place of its own, and changes the mapping", async () => {
  vi.resetModules();
  // Test files share their modules, so the next one would get the changed kind.
  onTestFinished(() => void vi.resetModules());
  const { ticket } = await import("../../../src/model/kinds/ticket.js");
  ticket.attributes.status.traits.values.push("snoozed");
  const { ACTIVITY_CLASSES } = await import("../../../src/model/activity-classes.js");
  const changed = await import("../../../src/engine/graph-mapping.js");

  const places = ACTIVITY_CLASSES.flatMap(({ place }) => place ?? []);
  expect(ACTIVITY_CLASSES.find(({ name }) => name === "ticket.snoozed").place).toBeTypeOf("number");
  expect(places).toEqual([...new Set(places)]);
  expect(changed.GRAPH_DEFINITION).not.toEqual(GRAPH_DEFINITION);
});
