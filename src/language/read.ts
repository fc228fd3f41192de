import { quote } from "../model/errors.js";
import { notesIn, settle } from "./meaning/settle.js";
import type { Ask } from "./meaning/types.js";
import { Chart, type Edge } from "./parser/chart.js";
import { keyOf, type Token, tokensOf } from "./parser/tokens.js";
import { GRAMMAR } from "./rules/index.js";
import { Lexicon } from "./words/lexicon.js";
import { corrected } from "./words/spelling.js";
import { VALUE_WORDS } from "./words/values.js";
import type { World } from "./world.js";

export const MOST_TOKENS = 120;
const MOST_TYPOS = 3;
const BUILT_IN = new Set([...GRAMMAR.words, ...VALUE_WORDS]);
const START: Token = { kind: "mark", text: "^", raw: "", start: 0, end: 0 };
const PLAIN = new Set<Token["kind"]>(["word", "number", "day", "mark"]);
const TOO_INTRICATE = "is too long or intricate to read.";

export interface Reading {
  ask: Ask;
  notes: string[];
}

/** With no reading, `problem` says which words are at fault. */
export interface Readings {
  readings: Reading[];
  problem?: string;
  /** It was read, and has no unknown word, no address and nothing in quotes. Any of those may be a name. */
  knowsEveryWord?: boolean;
}

const isText = ({ category }: Edge): boolean => category === "words" || category === "proper";
const unknownIn = (tokens: Token[], seeds: Edge[]): Token[] =>
  tokens.filter(
    ({ text }, at) => !BUILT_IN.has(text) && !seeds.some((seed) => !isText(seed) && seed.start <= at && at < seed.end),
  );

/** Equal for readings that differ only in how they were arrived at. */
function meaningOf(ask: Ask): string {
  return JSON.stringify(ask, (key, value) => {
    if (/^(note|notes|far|sold|timeless|amount)$/.test(key)) return undefined;
    if (key === "where") return [...new Set(value.map(meaningOf))].sort();
    return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  });
}

function parse(question: string, tokens: Token[], seeds: Edge[], world: World, notes: string[]): Readings {
  const chart = new Chart(GRAMMAR, tokens, seeds, world);
  if (!chart.isWhole) return { readings: [], problem: TOO_INTRICATE };
  const parses = chart.found("question", 0, tokens.length);
  // Words that make a noun phrase, as "completed quizzes" do, are no fragment about customers.
  const hasNoun = !world.isSearch && parses.some(({ implied }) => !implied);
  const asks = parses.flatMap((ask) => (hasNoun && ask.implied ? [] : (settle(ask, world) ?? [])));
  const distinct = [...new Map(asks.map((ask) => [meaningOf(ask), ask])).values()];
  if (distinct.length > 0) return { readings: distinct.map((ask) => ({ ask, notes: [...notes, ...notesIn(ask)] })) };
  // At fault is what follows the longest start that makes a question.
  const rest = tokens[Math.max(1, ...chart.edges("question", 0).map(({ end }) => end))];
  const words = quote(question.slice(rest?.start ?? 0).trim());
  return {
    readings: [],
    problem: `could not place ${words}: the words are known, but not in this order or for this data.`,
  };
}

/** Every complete reading of a question. */
export function read(question: string, world: World): Readings {
  const tokens = [START, ...tokensOf(question).map((token) => (token.text === "^" ? { ...token, text: "^^" } : token))];
  if (tokens.length > MOST_TOKENS + 1) return { readings: [], problem: TOO_INTRICATE };
  const lexicon = new Lexicon(world, question, (word) => BUILT_IN.has(word));
  const seeds = lexicon.seeds(tokens);
  const unknown = unknownIn(tokens, seeds);
  const names = [...new Set(unknown.map(({ raw }) => quote(raw)))].slice(0, 6).join(", ");
  // An unknown word can only be text to search for, and some word must lead to that.
  const mayBeText = (token: Token): boolean =>
    tokens.slice(0, tokens.indexOf(token)).some(({ text }) => GRAMMAR.leadsToText.has(text));
  const first = unknown.every(mayBeText) ? parse(question, tokens, seeds, world, []) : undefined;
  const knowsEveryWord = unknown.length === 0 && !first?.problem && tokens.every(({ kind }) => PLAIN.has(kind));
  if (first && (unknown.length === 0 || !first.problem)) return { ...first, knowsEveryWord };
  const refusal = { readings: [], problem: `could not place ${names}.` };
  if (unknown.length > MOST_TYPOS) return refusal;

  // A capital inside a sentence marks a name, which is no typo.
  const typos = unknown.filter((token) => token === tokens[1] || !/^\p{Lu}\p{Ll}/u.test(token.raw));
  const notes = typos.flatMap((token) => {
    const meant = corrected(token.text, (word) => BUILT_IN.has(word) || lexicon.knows(word));
    if (meant) tokens[tokens.indexOf(token)] = { ...token, text: meant };
    return meant ? `Read ${quote(token.raw)} as ${quote(meant)}.` : [];
  });
  const second = notes.length > 0 && parse(question, tokens, lexicon.seeds(tokens), world, notes);
  return second && !second.problem ? second : refusal;
}

/** What to look up where a list of the workspace's words is cut off: each stretch that could be a value or a name. */
export function stretchesOf(question: string): { phrases: string[]; words: string[] } {
  const tokens = tokensOf(question).slice(0, MOST_TOKENS);
  const phrases = tokens.flatMap((first, at) =>
    tokens.slice(at, at + 5).flatMap((last) => {
      const text = question.slice(first.start, last.end).replace(/^["“]|["”]$|['’]s$/g, "");
      return [text, keyOf([text])].flatMap((form) => [form, form.replaceAll(" ", "-"), form.replaceAll(" ", "_")]);
    }),
  );
  const words = tokens.filter(({ kind, text }) => kind === "word" && !BUILT_IN.has(text)).map(({ text }) => text);
  return { phrases: [...new Set(phrases)].filter(Boolean), words: [...new Set(words)].slice(0, 8) };
}
