import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { isParty, type Vocabulary, type WordList, withRecent } from "../language/vocabulary.js";
import type { Caller } from "../model/scopes.js";
import { NUL, textKey } from "../model/values/text.js";
import { maySearch } from "../query/context.js";
import type { Aggregations } from "./buckets.js";
import { anyOf, type Clause, oneOfTerms } from "./clauses.js";
import type { Graph, Mark } from "./graph.js";
import { keysOf, readVocabulary, type Terms } from "./word-lists.js";

/** The words of every record, at some state of the workspace. */
interface Count {
  vocabulary: Vocabulary;
  mark: Mark;
  /** Until then, it is only added to. */
  standsUntil: number;
}

interface Loaded {
  vocabulary: Vocabulary;
  revision: Mark["revision"];
  whole: Count;
}

/** A question starts a reload in the background from this age, and waits for one from the next. */
const REFRESH_MS = 1000;
const EXPIRY_MS = 2000;
/** For each record. Counting them all then takes a few hundredths of the engine's time, however often they change. */
const COUNT_STANDS_MS = 0.03;
/** More than a name can stand for, so that a longer list is not taken for the whole. */
const MOST_FOUND = 101;

/** Words are indexed once for each object, so an unchanged part keeps its object. */
const reused = <T>(fresh: T, known: readonly (T | undefined)[]): T =>
  known.find((each) => isDeepStrictEqual(fresh, each)) ?? fresh;

/** The words that each workspace holds. */
export class Vocabularies {
  readonly #graph: Graph;
  readonly #loaded = new LRUCache<string, Loaded, Caller>({
    maxSize: 500_000,
    sizeCalculation: ({ vocabulary }) => vocabulary.lists.reduce((size, { values }) => size + values.length, 500),
    ttl: REFRESH_MS,
    fetchMethod: (_key, known, { context }) => this.#load(context, known),
    noDeleteOnFetchRejection: true,
    ignoreFetchAbort: true,
  });

  constructor(
    graph: Graph,
    private readonly countStandsMs = COUNT_STANDS_MS,
  ) {
    this.#graph = graph;
  }

  async of(caller: Caller, maxAge = EXPIRY_MS): Promise<Vocabulary> {
    const key = JSON.stringify([await this.#graph.schemaKey(caller.workspace), caller.scopes.toSorted()]);
    const isUsable = REFRESH_MS - this.#loaded.getRemainingTTL(key) < maxAge;
    return (await this.#loaded.forceFetch(key, { context: caller, allowStale: isUsable, forceRefresh: !isUsable }))
      .vocabulary;
  }

  async #load(caller: Caller, last: Loaded | undefined): Promise<Loaded> {
    const mark = await this.#graph.mark(caller.workspace);
    const { revision, series } = mark;
    const stands = last?.whole.mark.series === series && performance.now() < last.whole.standsUntil;
    if (revision !== undefined && revision === (stands ? last : last?.whole.mark)?.revision) return last as Loaded;

    const { vocabulary, records } = await readVocabulary(
      this.#graph,
      caller,
      stands ? last.whole.mark.epoch : undefined,
    );
    const fresh = stands ? withRecent(last.whole.vocabulary, vocabulary) : vocabulary;
    const kept = {
      ...fresh,
      lists: fresh.lists.map((list) => reused(list, last?.vocabulary.lists ?? [])),
      attributes: reused(fresh.attributes, [last?.vocabulary.attributes]),
    };
    const standsUntil = performance.now() + records * this.countStandsMs;
    return { vocabulary: kept, revision, whole: stands ? last.whole : { vocabulary: kept, mark, standsUntil } };
  }

  /** What the lists that are cut off would have held for one question: its phrases, and names with one of its words. */
  async lookUp(
    caller: Caller,
    { lists }: Vocabulary,
    { phrases, words }: { phrases: string[]; words: string[] },
  ): Promise<WordList[]> {
    const keys = phrases.map(textKey);
    const cut = lists.filter(({ isCut, home }) => isCut && isParty(home));
    return Promise.all(
      cut.map(async ({ home, field }) => {
        const isCarried = home === "company" && !maySearch(caller, "company");
        const path = !isCarried ? field : field === "name" ? "companyName" : `company.${field}`;
        const probes = [
          oneOfTerms(`key.${path}`, keys),
          ...(field === "name" ? words.map((word) => hasWord(path, word)) : []),
        ];
        const aggs: Aggregations = Object.fromEntries(
          probes.map((filter, at) => [
            `probe${at}`,
            { filter, aggs: { held: { terms: { field: path, size: MOST_FOUND, execution_hint: "map" } } } },
          ]),
        );
        const { aggregations = {} } = await this.#graph.search(
          caller.workspace,
          isCarried ? "contact" : (home as "contact"),
          { size: 0, filter: [anyOf(probes)], aggs },
        );
        return {
          home,
          field,
          values: [
            ...new Set(Object.values(aggregations).flatMap((probe) => keysOf((probe as { held?: Terms }).held))),
          ],
        };
      }),
    );
  }
}

/** A whole word of a name. Indexed text ends in NUL. */
function hasWord(field: string, word: string): Clause {
  const inside = [` ${word} `, ` ${word}${NUL}`].map((text) => ({ match_phrase: { [`gram.${field}`]: text } }));
  return anyOf([{ prefix: { [`key.${field}`]: `${word} ` } }, ...inside]);
}
