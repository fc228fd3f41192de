import { Redis } from "ioredis";
import { Operations } from "../../../indexer/index.js";
import { Queues } from "../../../indexer/queue/queues.js";

/** A time on a day of January 2025, to use as a version. */
export const day = (n) => new Date(Date.UTC(2025, 0, n)).toISOString();

export const customer = (id, fields = {}) => ({ type: "customer", id, ...fields });
export const charge = (id, customerId, amountCents, fields = {}) => ({
  type: "charge",
  id,
  customerId,
  amountCents,
  at: day(1),
  status: "succeeded",
  ...fields,
});
export const deletion = (type, id, updatedAt?) => ({ type, id, deleted: true, updatedAt });
export const alias = (id, customerId, updatedAt?) => ({ type: "customer_alias", id, customerId, updatedAt });

/** Every row of a list tool, in order of source id. */
export async function rowsOf(shop, tool, args = {}) {
  const rows = [];
  let cursor: string | undefined;
  do {
    const page = await shop.call(tool, { ...args, limit: 100, cursor });
    rows.push(...page.data);
    cursor = page.nextCursor;
  } while (cursor);
  return rows.sort((a, b) => a.externalId.localeCompare(b.externalId));
}

/** All that the list tools say about a workspace. */
export async function answersOf(shop) {
  const [contacts, companies, activity, team, definitions] = await Promise.all([
    rowsOf(shop, "search_contacts"),
    rowsOf(shop, "search_companies"),
    rowsOf(shop, "search_activity"),
    rowsOf(shop, "list_team_members"),
    rowsOf(shop, "list_custom_field_definitions", { objectType: "contact" }),
  ]);
  return { contacts, companies, activity, team, definitions };
}

export const contactOf = async (shop, id) => (await shop.call("get_contact", { id: shop.id("customer", id) })).data;
export const companyOf = async (shop, id) => (await shop.call("get_company", { id: shop.id("company", id) })).data;
export const sourceIdsOf = async (shop, tool) => (await rowsOf(shop, tool)).map((row) => row.externalId);

/** Resolves once the records are durable, without waiting for a worker. */
export async function accept(intake, workspace, records) {
  const submission = await intake.begin(workspace);
  for (const [line, record] of records.entries()) {
    const rejection = await submission.add(line + 1, record);
    if (rejection) throw new Error(`Rejected: ${JSON.stringify(rejection)}`);
  }
  await submission.finish({ wait: false });
}

export async function operate(site, work) {
  const operations = new Operations(site.engine, site.config);
  try {
    return await work(operations);
  } finally {
    await operations.close();
  }
}

export const exportOf = (site, shop, customerId?) =>
  operate(site, async (operations) => {
    const records = [];
    for await (const page of operations.export(shop.name, customerId)) records.push(...page);
    return records;
  });

/** Runs `work` on the installation's Redis keys. */
export async function withKeys(site, work) {
  const redis = new Redis(site.config.redisUrl);
  try {
    return await work(redis, await redis.keys(`${site.config.indexPrefix}:*`));
  } finally {
    await redis.quit();
  }
}

/** Keeps a reindex from its swap, by pausing a lane that it has to count in, until the result is called. */
export async function holdReindex(site, busyShop) {
  const queues = new Queues(site.config);
  const name = ["a", "b", "c", "d", "e", "f"].find((each) => queues.laneOf(each) !== queues.laneOf(busyShop.name));
  // Workspaces are counted in order of name, so this one comes before those of the tests.
  await site.workspace(name).import([customer("bystander")]);
  await queues.laneOf(name).merges.pause();
  return async () => {
    await queues.laneOf(name).merges.resume();
    await queues.close();
  };
}

/** Has an index refuse each document whose `field` holds anything but a number, until the result is called. */
export async function refuseText({ client, names }, index, field) {
  const id = `${names.prefix}-refuse`;
  await client.ingest.putPipeline({ id, processors: [{ convert: { field, type: "integer", ignore_missing: true } }] });
  await client.indices.putSettings({ index, settings: { "index.default_pipeline": id } });
  return async () => {
    await client.indices.putSettings({ index, settings: { "index.default_pipeline": null } });
    await client.ingest.deletePipeline({ id });
  };
}
