import { z } from "zod";
import { newestFirst } from "../../filters/sort.js";
import { ON_TIMELINES, ofCompany, rowsOfActivity } from "../customer-activity.js";
import {
  checkRequest,
  INCLUDED_ROWS,
  includeArgument,
  includedOwner,
  loadIncluded,
  loadRecord,
  ownerOf,
} from "../includes.js";
import { rowBudget, shrink } from "../paging.js";
import { activityRow } from "../rows/activity.js";
import { companyDetail, contactRow, contactRows, toCompanyDetail } from "../rows/crm.js";
import { defineTool } from "../tool.js";

export const getCompany = defineTool({
  name: "get_company",
  title: "Get a company",
  scopes: [["companies.read"]],
  description:
    "Gives one company in full, with notes and every custom value. " +
    "For how the account is doing use account_brief.",
  input: z.strictObject({
    id: z.string().max(1000).describe("The local id (cmp_…) from a search."),
    include: includeArgument("contacts", "owner", "recentActivity"),
  }),
  output: z.object({
    data: companyDetail.extend({
      contacts: z.array(contactRow).optional(),
      owner: includedOwner,
      recentActivity: z.array(activityRow).optional(),
    }),
  }),
  async run(args, context) {
    const { workspace } = context;
    const [, schema] = await Promise.all([checkRequest("company", args, context), workspace.schema()]);
    const record = loadRecord("company", args.id, context);
    const including = loadIncluded(args.include, {
      owner: async () => ownerOf((await record).ownerId, context),
      async contacts() {
        const filter = [{ term: { companyId: args.id } }];
        const sort = newestFirst("contact", "lastActivityAt");
        const { items } = await workspace.page("contact", { filter, sort, limit: INCLUDED_ROWS });
        return items.map(contactRows(schema)).map((row) => shrink(row, rowBudget(context) / INCLUDED_ROWS));
      },
      async recentActivity() {
        const filter = [ofCompany(args.id, workspace, schema), ON_TIMELINES];
        const sort = newestFirst("activity", "at");
        const { items } = await workspace.page("activity", { filter, sort, limit: INCLUDED_ROWS });
        return items.map(await rowsOfActivity(items, context, schema));
      },
    });
    const [company, included] = await Promise.all([record, including]);
    return { data: { ...toCompanyDetail(company, schema), ...included } };
  },
});
