import {
  type Ask,
  type Call,
  capitalised,
  Inexpressible,
  type Reading,
  read,
  stretchesOf,
  Wording,
  World,
} from "../language/index.js";
import { ToolError } from "../model/errors.js";
import type { Caller } from "../model/scopes.js";
import { type Graph, Vocabularies } from "../search/index.js";

/** A refusal is checked against a vocabulary no older than this, since the word may have just been imported. */
const RETRY_MS = 250;
const MOST_READINGS = 4;
const EXACT_TOOLS =
  "Reword it, or call search_accounts, search_contacts, search_activity, aggregate_records, revenue_summary or run_sql.";

export const notUnderstood = (at: string, problem: string): ToolError =>
  new ToolError("not_understood", `${at}: ${problem} ${EXACT_TOOLS}`);

/** The note on an answer whose call, sent alone, gives another figure. */
export const WORKED_OUT = "The answer is worked out from result, which does not hold the figure that was asked for.";

export interface Offer extends Call {
  sentence: string;
}

/** A question with readings that give different answers. */
export class SeveralReadings extends ToolError {
  constructor(
    at: string,
    readonly offers: Offer[],
  ) {
    const lines = offers.map(
      ({ sentence, tool, arguments: args }, i) => `(${i + 1}) ${sentence} Call ${tool} ${JSON.stringify(args)}`,
    );
    super(
      "not_understood",
      `${at}: has more than one reading. Send the call of the one that is meant. ${lines.join(" ")}`,
    );
  }
}

/** A reading that is ready to run. Readings with equal `gist`s have given the same answer. */
export interface Prepared<T> {
  call: Call;
  /** What to offer in its place, where `call` alone gives another figure. */
  insteadOfCall?(reading?: number): Call;
  run(): Promise<{ reply: T; gist?: unknown }>;
}

/** Reads one caller's questions, with the words of their workspace that their scopes show. */
export class Questions {
  constructor(
    private readonly vocabularies: Vocabularies,
    private readonly caller: Caller,
    private readonly now: number,
  ) {}

  async read(
    question: string,
    timeZone: string,
    isSearch: boolean,
  ): Promise<ReturnType<typeof read> & { world: World }> {
    const attempt = async (vocabulary: World["vocabulary"]) => {
      const isCut = vocabulary.lists.some((list) => list.isCut);
      const found = isCut ? await this.vocabularies.lookUp(this.caller, vocabulary, stretchesOf(question)) : [];
      const world = new World(
        { ...vocabulary, lists: [...vocabulary.lists, ...found] },
        { now: this.now, timeZone },
        isSearch,
      );
      return { ...read(question, world), world };
    };
    const { vocabularies, caller } = this;
    const usual = await vocabularies.of(caller);
    const needsNames = usual.lacksNames;
    if (needsNames) {
      const [plain, mayName] = await Promise.all([attempt(usual), vocabularies.mayName(caller, stretchesOf(question))]);
      if (plain.knowsEveryWord && !mayName) return plain;
    }
    const known = needsNames ? await vocabularies.of(caller, { needsNames }) : usual;
    const first = await attempt(known);
    const fresh = first.problem ? await vocabularies.of(caller, { maxAge: RETRY_MS, needsNames }) : known;
    return fresh === known ? first : attempt(fresh);
  }
}

/**
 * The answer, if the readings come to one call or to equal results, or if the caller has `picked` one. A reading that
 * no call can express is never passed over, since it may be the one that is meant.
 */
export async function answerOne<T>(
  at: string,
  { readings, world }: { readings: Reading[]; world: World },
  prepare: (reading: Reading) => Prepared<T> | Promise<Prepared<T>>,
  picked?: number,
): Promise<T> {
  const sentenceOf = (ask: Ask): string => `${capitalised(new Wording(world).meant(ask))}.`;
  const distinct = new Map<string, Prepared<T> & { offer: Offer }>();
  let failure: string | undefined;
  for (const reading of readings.slice(0, 2 * MOST_READINGS)) {
    try {
      const prepared = await prepare(reading);
      const key = JSON.stringify([prepared.call, reading.ask.measure?.scale, reading.ask.history?.figure]);
      distinct.set(key, { ...prepared, offer: { sentence: sentenceOf(reading.ask), ...prepared.call } });
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      failure ??= `can be read as: ${sentenceOf(reading.ask)} That ${error.message}.`;
    }
  }
  const options = [...distinct.values()];
  const chosen = picked === undefined ? undefined : options[picked - 1];
  if (chosen) return (await chosen.run()).reply;
  if (failure) throw notUnderstood(at, failure);
  if (options.length <= MOST_READINGS && readings.length <= 2 * MOST_READINGS) {
    const [first, ...others] = await Promise.all(options.map((each) => each.run()));
    if (first && others.every(({ gist }) => gist !== undefined && JSON.stringify(gist) === JSON.stringify(first.gist)))
      return first.reply;
  }
  throw new SeveralReadings(
    at,
    options.slice(0, MOST_READINGS).map(({ offer, insteadOfCall }, i) => ({ ...offer, ...insteadOfCall?.(i + 1) })),
  );
}

/** The vocabularies are shared by every call that the result serves. */
export function questionsOn(graph: Graph): (caller: Caller, now: number) => Questions {
  const vocabularies = new Vocabularies(graph);
  return (caller, now) => new Questions(vocabularies, caller, now);
}
