import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { Graph } from "../../../src/search/index.js";
import { Vocabularies } from "../../../src/search/vocabulary.js";
import { useInstallation } from "../../support/installation.js";
import { records, spell } from "./people.js";

const site = useInstallation();
const customer = (id, fields) => ({ type: "customer", id, name: id, ...fields });
const countriesIn = ({ lists }) => lists.find(({ field }) => field === "country").values;
const namesFor = async (shop, q) => (await shop.call("customer.search", { q })).matches.map(({ name }) => name).sort();

describe("the examples in docs/questions.md", () => {
  const shop = site.workspace();
  const page = readFileSync(new URL("../../../docs/questions.md", import.meta.url), "utf8");
  const [, answered, refused] = page
    .split(/^## (?:Conditions|What is refused|Accuracy and speed)$/m)
    .map((part) => [...part.matchAll(/^\| (.+) \| `(.+)` \|$/gm)].map(([, q, result]) => [q, result]));
  beforeAll(() => shop.import(records()));

  test("are found", () => expect(Math.min(answered.length, refused.length)).toBeGreaterThan(5));

  test.each(answered)("%s", async (q, reading) => {
    const reply = await shop.call("customer.search", { q }, { userId: shop.id("team_member", "priya") });
    const applied = spell({
      filters: reply.appliedFilters,
      sort: reply.appliedSort[0] === "-lastActivityAt" ? undefined : reply.appliedSort,
      limit: reply.appliedLimit === 20 ? undefined : reply.appliedLimit,
      count: reply.total === undefined ? undefined : true,
    });
    expect(applied.replace(shop.id("team_member", "lena"), "usr_…")).toBe(reading);
  });

  test.each(refused)("%s", async (q, reason) => {
    expect(await shop.refusal("customer.search", { q })).toContain(reason);
  });

  test("tell nothing of team members or custom fields to a caller without contacts.list", async () => {
    for (const q of ["Sam's accounts", "support tier is platinum"]) {
      const refusal = await shop.refusal("customer.search", { q }, { scopes: ["customer.read"] });
      expect(refusal).toContain("not_understood");
      expect(refusal).not.toMatch(/Okafor|gold/);
    }
  });
});

test("a country matches every spelling that the workspace holds, and no other workspace's words are known", async () => {
  const [shop, other] = [site.workspace(), site.workspace()];
  const countries = ["Germany", "germany", "DE", "DEU", "Deutschland", "Allemagne", "Germany (DE)", "Denmark"];
  await shop.import(countries.map((country) => customer(country, { country, tags: ["keystone"] })));

  expect(await namesFor(shop, "German customers")).toEqual(countries.slice(0, -1).sort());
  expect(await other.refusal("customer.search", { q: "tagged keystone" })).toContain("not_understood");
});

test("two seconds after an import its words count, and a lexicon whose words are unchanged is kept", async () => {
  const shop = site.workspace();
  const vocabularies = new Vocabularies(new Graph(site.engine));
  await shop.import([{ type: "team_member", id: "lena", name: "Lena Vogt" }, customer("Ana", { country: "Germany" })]);
  const before = await vocabularies.of(shop.caller);
  expect(await namesFor(shop, "in Germany")).toEqual(["Ana"]);

  await shop.import([customer("Ben", { country: "DE" })]);
  // The age of the cache is the thing under test.
  await setTimeout(2100);

  expect(await namesFor(shop, "in Germany")).toEqual(["Ana", "Ben"]);
  const after = await vocabularies.of(shop.caller);
  expect(countriesIn(after)).toEqual(["DE", "Germany"]);
  expect(after.attributes).toBe(before.attributes);
});

test("words are counted again only after a write, even one that adds no record", async () => {
  const shop = site.workspace();
  const vocabularies = new Vocabularies(new Graph(site.engine));
  const read = () => vocabularies.of(shop.caller, { maxAge: 0 });
  await shop.import([customer("Ana", { country: "Germany", updatedAt: "2025-01-01" })]);
  const before = await read();
  expect(await read()).toBe(before);
  await shop.import([customer("Ana", { country: "France", updatedAt: "2025-01-02" })]);
  expect(countriesIn(await read())).toEqual(["France"]);
});

test("a value or name past the end of a cut-off list is still read as itself", async () => {
  const shop = site.workspace();
  // Ties are cut in alphabetical order, so these crowd out the last customer's tags and name.
  const crowd = Array.from({ length: 10_001 }, (_, n) => customer(`Aa${n}`, { tags: [`aa${n}`], plan: "Pro" }));
  await shop.import([...crowd, customer("Zofia Zielińska", { tags: ["pro trial", "trialz"] })]);

  const { lists } = await new Vocabularies(new Graph(site.engine)).of(shop.caller, { needsNames: true });
  expect(lists.flatMap(({ isCut, field }) => (isCut ? field : [])).sort()).toEqual(["name", "tags"]);
  for (const q of ["trialz", "zielinska", "Zofia", "custmers tagged trialz"])
    expect(await namesFor(shop, q), q).toEqual(["Zofia Zielińska"]);
  expect(await shop.refusal("customer.search", { q: "seasonal customers" })).toContain("not_understood");
});

describe("past 10,000 contacts", () => {
  const [small, large] = [site.workspace(), site.workspace()];
  const at = "2025-01-01T00:00:00Z";
  const cast = [
    { type: "company", id: "acme", name: "Acme, Inc." },
    { type: "company", id: "open", name: "Open Tickets Ltd" },
    { type: "company", id: "elm", name: "Elm.com, Inc." },
    { type: "company", id: "pro", name: "Pro-Buyer Ltd" },
    customer("Cy", { companyId: "elm", email: "cy@elm.org" }),
    customer("Mary-Lee"),
    customer("Di", { companyId: "pro" }),
    customer("Zoë", { companyId: "acme", plan: "Pro", country: "Germany", customFields: { region: "North" } }),
    customer("Ana", { companyId: "open", jobTitle: "Buyer", lifecycleStage: "paying" }),
    customer("Ben", { companyName: "Pro Payments" }),
    { type: "event", id: "e1", customerId: "Ana", title: "Report Shared", at },
    { type: "ticket", id: "t1", customerId: "Ben", status: "open", priority: "urgent", at },
    { type: "mrr_period", id: "p1", companyId: "acme", startsAt: at, mrrDollars: 40 },
  ];
  // They add no word, and sort before the rare records, so that no first sample holds those.
  const crowd = (count) =>
    Array.from({ length: count }, (_, n) => [
      customer(`c${n}`, { name: "Sam Fuller", lifecycleStage: "activated" }),
      ...(n < 1000 ? [{ type: "charge", id: `h${n}`, customerId: `c${n}`, status: "failed", amountCents: 1, at }] : []),
    ]).flat();
  beforeAll(async () => {
    await small.import([...crowd(1), ...cast]);
    await large.import([...crowd(10_001), ...cast]);
  }, 120_000);

  test("the words are those of a small workspace, and names are listed only when needed", async () => {
    const vocabularies = new Vocabularies(new Graph(site.engine));
    const whole = await vocabularies.of(small.caller);
    expect(whole).toMatchObject({ homes: ["contact", "company", "charge", "ticket", "event"], hasCompanyMrr: true });
    expect(await vocabularies.of(large.caller, { needsNames: true })).toEqual(whole);
    const lists = whole.lists.filter(({ field }) => field !== "name");
    expect(await vocabularies.of(large.caller)).toEqual({ ...whole, lists, lacksNames: true });
  });

  test.each([
    ["job title is Buyer", ["Ana"]],
    ["customers at Pro Buyer", ["Di"]],
    ["Mary Lee", ["Mary-Lee"]],
    ["customers in Germany", ["Zoë"]],
    ["Zoe", ["Zoë"]],
    ["customers at Acme", ["Zoë"]],
    ["customers at Pro Payments", ["Ben"]],
  ])("%s", async (q, names) => {
    for (const shop of [small, large]) expect(await namesFor(shop, q)).toEqual(names);
  });

  test.each(["customers at Elm.com", "customers at Open Tickets", "customers at “Acme”"])(
    "%s is read as in a small workspace",
    async (q) => {
      const outcomeIn = (shop) => namesFor(shop, q).catch(({ message }) => message);
      const expected = await outcomeIn(small);
      expect(expected).not.toEqual([]);
      expect(await outcomeIn(large)).toEqual(expected);
    },
  );
});

test("a company is seen to have MRR of its own beside a contact whose company is missing", async () => {
  const shop = site.workspace();
  await shop.import([
    customer("Ana", { companyId: "never-sent", mrrDollars: 100 }),
    { type: "company", id: "elm", name: "Elm" },
    { type: "mrr_period", id: "p1", companyId: "elm", startsAt: "2025-01-01", mrrDollars: 40 },
  ]);
  expect((await new Vocabularies(new Graph(site.engine)).of(shop.caller)).hasCompanyMrr).toBe(true);
});

test("questions are read in a workspace with more custom fields than a search may have clauses", async () => {
  const shop = site.workspace();
  const keys = (from) => Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`field${from + n}`, "x"]));
  const wide = Array.from({ length: 12 }, (_, n) => customer(`c${n}`, { customFields: keys(100 * n) }));
  await shop.import([...wide, customer("Ana", { plan: "Pro" })]);
  expect(await namesFor(shop, "customers on the Pro plan")).toEqual(["Ana"]);
});
