import { expect, test } from "vitest";
import { revenueFrom, revenueTerms } from "../../../src/model/billing/revenue.js";

test("revenue is read back from its columns as it was", () => {
  const revenue = {
    steps: [
      [-86_400_000, 49_900],
      [0, 0],
      [1_700_000_000_000, 120_000],
    ],
    caveats: [
      { reason: "converted", currency: "eur", mills: 90_000, from: -86_400_000, until: 0 },
      { reason: "overridden", currency: null, mills: -20_000, from: 0, until: null },
    ],
  };
  expect(revenueFrom(revenueTerms(revenue))).toEqual(revenue);
  expect(revenueFrom({})).toBeNull();
});
