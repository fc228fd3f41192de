import { expect, test } from "vitest";
import { Graph } from "../../../src/search/index.js";
import { Vocabularies } from "../../../src/search/vocabulary.js";
import { useInstallation } from "../../support/installation.js";

const site = useInstallation();
const at = "2025-01-01T00:00:00Z";
const customer = (id, fields) => ({ type: "customer", id, name: id, updatedAt: at, ...fields });
const listOf = ({ lists }, home, field) => lists.find((list) => list.home === home && list.field === field);

/** Gives the words as a large workspace has them between two whole counts, and as a whole count gives them. */
function watch(caller) {
  const [adding, counting] = [Infinity, 0].map((stands) => new Vocabularies(new Graph(site.engine), stands));
  return { added: () => adding.of(caller, 0), counted: () => counting.of(caller, 0) };
}

const inOrder = (items) => items.map((item) => JSON.stringify(item)).sort();
const comparable = ({ homes, attributes, lists, ...rest }) => ({
  ...rest,
  homes: inOrder(homes),
  attributes: inOrder(attributes),
  lists: inOrder(lists.map((list) => ({ ...list, values: list.values.toSorted() }))),
});

test.each([
  ["every scope", undefined],
  ["customer.read alone", ["customer.read"]],
  ["companies.list alone", ["companies.list"]],
])("adding the words of each write gives what a whole count does, with %s", async (_, scopes) => {
  const shop = site.workspace();
  await shop.import([
    { type: "company", id: "larch", name: "Larch", updatedAt: at },
    customer("Ana", { companyId: "larch", plan: "Pro", customFields: { region: "North" } }),
  ]);
  const { added, counted } = watch({ ...shop.caller, scopes: scopes ?? shop.caller.scopes });
  const first = await added();

  for (const records of [
    [customer("Ben", { plan: "Team", country: "DE", companyName: "Rowan", customFields: { region: "South" } })],
    [{ type: "event", id: "e1", customerId: "Ana", title: "Report Shared", at }],
    [{ type: "company", id: "elm", name: "Elm", industry: "Forestry" }, customer("Cy", { companyId: "elm" })],
    [{ type: "mrr_period", id: "p1", companyId: "elm", startsAt: at, mrrDollars: 40, plan: "Growth" }],
    [{ type: "ticket", id: "t1", customerId: "Ben", status: "open", priority: "urgent", at }],
    [{ type: "team_member", id: "lena", name: "Lena Vogt" }],
  ]) {
    await shop.import(records);
    expect(comparable(await added()), records[0].id).toEqual(comparable(await counted()));
  }
  expect(comparable(await added())).not.toEqual(comparable(first));
});

test("a replaced word stays until the next whole count, and an erased name does not", async () => {
  const shop = site.workspace();
  await shop.import([customer("Ana", { plan: "Pro" }), customer("Ben")]);
  const { added } = watch(shop.caller);
  const before = await added();

  await shop.import([customer("Ana", { plan: "Team", updatedAt: "2025-01-02" })]);
  const after = await added();
  expect(listOf(after, "contact", "plan").values).toEqual(["Pro", "Team"]);
  expect(listOf(after, "contact", "name")).toBe(listOf(before, "contact", "name"));

  await shop.import([{ type: "erasure", id: "Ben" }]);
  expect(listOf(await added(), "contact", "name").values).toEqual(["Ana"]);
});

test("a field with too many values to be asked for bare gets no list from a few recent ones", async () => {
  const shop = site.workspace();
  const coded = (n) => customer(`c${n}`, { customFields: { code: `k${n}` } });
  await shop.import([coded(0)]);
  const early = watch(shop.caller);
  expect(listOf(await early.added(), "contact", "customFields.code").values).toEqual(["k0"]);

  await shop.import(Array.from({ length: 400 }, (_, n) => coded(n + 1)));
  const late = watch(shop.caller);
  await late.added();
  await shop.import([coded(401)]);
  for (const { added } of [early, late]) expect(listOf(await added(), "contact", "customFields.code")).toBeUndefined();
});

test("a company is seen to have MRR of its own beside contacts whose company is missing", async () => {
  const shop = site.workspace();
  await shop.import([
    customer("Ana", { companyId: "never-sent", mrrDollars: 100 }),
    { type: "company", id: "elm", name: "Elm" },
    { type: "mrr_period", id: "p1", companyId: "elm", startsAt: at, mrrDollars: 40 },
  ]);
  expect((await watch(shop.caller).counted()).hasCompanyMrr).toBe(true);
});
