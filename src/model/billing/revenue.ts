import { toMills } from "../values/money.js";

/** MRR from a time on, in thousandths of the workspace's currency. */
export type Step = [at: number, mills: number];

/**
 * - `no_rate`, `unpriced`: a subscription is in no figure.
 * - `converted`: it is in every figure, at a fixed rate.
 * - `supplied`, `overridden`: today's MRR has it, but the history does not.
 * - The rest: it is in the history, but part of its past had to be assumed.
 */
export type CaveatReason =
  | "no_rate"
  | "unpriced"
  | "converted"
  | "supplied"
  | "overridden"
  | "exported"
  | "no_lines"
  | "migrated"
  | "unknown_discount"
  | "unknown_tax"
  | "undated_change";

/** What must be said about one subscription's part in the figures. */
export interface Caveat {
  reason: CaveatReason;
  /** Of `mills`. Null for the workspace's own. */
  currency: string | null;
  /** The MRR concerned, as it last was; 0 where even that is unknown. */
  mills: number;
  from: number;
  /** Null while it still holds. */
  until: number | null;
}

/** An account's MRR up to the time at which it was derived. */
export interface Revenue {
  /** In order of time, each differing from the last. Before the first, MRR is 0. */
  steps: Step[];
  caveats: Caveat[];
}

/** Adds up series of `[time, value from then on]`, and keeps only the times at which the rounded sum changes. */
export function sumSteps(series: readonly Step[][], round: (sum: number) => number = Math.round): Step[] {
  const changes = series
    .flatMap((steps) => steps.map(([at, value], place): Step => [at, value - (steps[place - 1]?.[1] ?? 0)]))
    .sort(([a], [b]) => a - b);
  const summed: Step[] = [];
  let sum = 0;
  for (const [place, [at, change]] of changes.entries()) {
    sum += change;
    if (changes[place + 1]?.[0] === at) continue;
    const rounded = Math.max(0, round(sum));
    if (rounded !== (summed.at(-1)?.[1] ?? 0)) summed.push([at, rounded]);
  }
  return summed;
}

/** A company's revenue, from that of its contacts and its own. */
export function sumRevenue(parts: readonly Revenue[]): Revenue {
  return {
    steps: sumSteps(parts.map(({ steps }) => steps)),
    // Sorted, so that the order of the parts leaves no trace.
    caveats: parts
      .flatMap(({ caveats }) => caveats)
      .sort((a, b) => Number(termOf(a) > termOf(b)) - Number(termOf(a) < termOf(b))),
  };
}

/** What to store for a customer whose final MRR is `mrrDollars`, which a supplied value may have set. */
export function revenueOf(billing: { revenue: Revenue } | undefined, mrrDollars: number): Revenue | null {
  const { steps, caveats } = billing?.revenue ?? { steps: [], caveats: [] };
  const known = steps.at(-1)?.[1] ?? 0;
  const mills = toMills(mrrDollars) - known;
  if (mills === 0) return steps.length + caveats.length > 0 ? { steps, caveats } : null;
  const reason = known === 0 ? "supplied" : "overridden";
  return { steps, caveats: [...caveats, { reason, currency: null, mills, from: 0, until: null }] };
}

const termOf = ({ reason, currency, mills, from, until }: Caveat): string =>
  [reason, currency ?? "-", mills, from, until ?? "-"].join(" ");

interface RevenueTerms {
  times: number[];
  totals: number[];
  caveats: string[];
}

/**
 * Revenue as doc values, which the engine hands to a script in ascending order. Times are in that order already.
 * Amounts are kept in it as running totals. A caveat ends with its place, since equal keywords would be merged.
 */
export function revenueTerms({ steps, caveats }: Revenue): RevenueTerms {
  let total = 0;
  return {
    times: steps.map(([at]) => at),
    totals: steps.map(([, mills]) => {
      total += mills;
      return total;
    }),
    caveats: caveats.map((caveat, place) => `${termOf(caveat)} ${place}`),
  };
}

/** The reverse of `revenueTerms`, but for the order of the caveats. */
export function revenueFrom({ times = [], totals = [], caveats = [] }: Partial<RevenueTerms>): Revenue | null {
  if (times.length + caveats.length === 0) return null;
  return {
    steps: times.map((at, place) => [at, (totals[place] as number) - (totals[place - 1] ?? 0)]),
    caveats: caveats.map((term) => {
      const [reason, currency = null, mills, from, until] = term.split(" ").map((part) => (part === "-" ? null : part));
      return {
        reason: reason as CaveatReason,
        currency,
        mills: Number(mills),
        from: Number(from),
        until: until ? Number(until) : null,
      };
    }),
  };
}

export const REVENUE_TERMS_MAPPING = {
  properties: {
    times: { type: "long" },
    totals: { type: "long", index: false },
    caveats: { type: "keyword" },
  },
} as const;
