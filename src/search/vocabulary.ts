import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { isParty, type Vocabulary, type WordList } from "../language/vocabulary.js";
import type { Caller } from "../model/scopes.js";
import { fold, NUL, textKey } from "../model/values/text.js";
import { maySearch } from "../query/context.js";
import type { Aggregations } from "./buckets.js";
import { anyOf, type Clause, oneOfTerms } from "./clauses.js";
import type { Graph } from "./graph.js";
import { keysOf, NAME_FIELDS, readVocabulary, type Terms } from "./word-lists.js";

interface Loaded {
  vocabulary: Vocabulary;
  /** The state of the workspace when its words were counted. */
  revision: string | undefined;
}

interface Wanted {
  caller: Caller;
  needsNames: boolean;
}

/** The phrases of a question, and those of its words that may be part of a name. */
interface Stretches {
  phrases: string[];
  words: string[];
}

/** A question starts a reload in the background from this age, and waits for one from the next. */
const REFRESH_MS = 1000;
const EXPIRY_MS = 2000;
/** More than a name can stand for, so that a longer list is not taken for the whole. */
const MOST_FOUND = 101;
/** The engine limits the clauses in a search. */
const MOST_PAIRS = 200;

/** Words are indexed once for each object, so an unchanged part keeps its object. */
const reused = <T>(fresh: T, known: readonly (T | undefined)[]): T =>
  known.find((each) => isDeepStrictEqual(fresh, each)) ?? fresh;

/** The words that each workspace holds. */
export class Vocabularies {
  readonly #graph: Graph;
  readonly #loaded = new LRUCache<string, Loaded, Wanted>({
    maxSize: 500_000,
    sizeCalculation: ({ vocabulary }) => vocabulary.lists.reduce((size, { values }) => size + values.length, 500),
    ttl: REFRESH_MS,
    fetchMethod: (_key, known, { context }) => this.#load(context, known),
    noDeleteOnFetchRejection: true,
    ignoreFetchAbort: true,
  });

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  async of(caller: Caller, { maxAge = EXPIRY_MS, needsNames = false } = {}): Promise<Vocabulary> {
    const key = JSON.stringify([await this.#graph.schemaKey(caller.workspace), caller.scopes.toSorted(), needsNames]);
    const isUsable = REFRESH_MS - this.#loaded.getRemainingTTL(key) < maxAge;
    const options = { context: { caller, needsNames }, allowStale: isUsable, forceRefresh: !isUsable };
    return (await this.#loaded.forceFetch(key, options)).vocabulary;
  }

  async #load({ caller, needsNames }: Wanted, last: Loaded | undefined): Promise<Loaded> {
    const revision = await this.#graph.revision(caller.workspace);
    if (revision !== undefined && last?.revision === revision) return last;
    const fresh = await readVocabulary(this.#graph, caller, needsNames);
    const lists = fresh.lists.map((list) => reused(list, last?.vocabulary.lists ?? []));
    return {
      vocabulary: { ...fresh, lists, attributes: reused(fresh.attributes, [last?.vocabulary.attributes]) },
      revision,
    };
  }

  /** Whether some name is one of a question's phrases, holds one of its words, or starts with two that stand together. */
  async mayName({ workspace }: Caller, stretches: Stretches): Promise<boolean> {
    const pairs = stretches.phrases.filter((phrase) => /^[^ _-]+[ -][^ _-]+$/.test(phrase)).map(fold);
    if (pairs.length > MOST_PAIRS) return true;
    const probes = NAME_FIELDS.flatMap((path) => [
      ...probesOf(path, stretches),
      ...pairs.map((pair) => ({ prefix: { [`key.${path}`]: pair } })),
    ]);
    const request = { filter: [anyOf(probes)], size: 1, terminate_after: 1, stored_fields: "_none_" };
    return (await this.#graph.search(workspace, ["contact", "company"], request)).hits.hits.length > 0;
  }

  /** What the lists that are cut off would have held for one question: its phrases, and names with one of its words. */
  async lookUp(caller: Caller, { lists }: Vocabulary, { phrases, words }: Stretches): Promise<WordList[]> {
    const cut = new Map(
      lists.filter(({ isCut, home }) => isCut && isParty(home)).map((list) => [`${list.home} ${list.field}`, list]),
    );
    return Promise.all(
      [...cut.values()].map(async ({ home, field }) => {
        const isCarried = home === "company" && !maySearch(caller, "company");
        const path = !isCarried ? field : field === "name" ? "companyName" : `company.${field}`;
        const probes = probesOf(path, { phrases, words: field === "name" ? words : [] });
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

const probesOf = (field: string, { phrases, words }: Stretches): Clause[] => [
  oneOfTerms(`key.${field}`, phrases.map(textKey)),
  ...words.map((word) => hasWord(field, word)),
];

/** A whole word of a name. Indexed text ends in NUL. */
function hasWord(field: string, word: string): Clause {
  const inside = [` ${word} `, ` ${word}${NUL}`].map((text) => ({ match_phrase: { [`gram.${field}`]: text } }));
  return anyOf([{ prefix: { [`key.${field}`]: `${word} ` } }, ...inside]);
}
