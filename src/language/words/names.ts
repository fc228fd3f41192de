import { fold } from "../../model/values/text.js";
import { oneOf, test } from "../meaning/conditions.js";
import type { Ask } from "../meaning/types.js";
import { wordsIn } from "../parser/tokens.js";
import type { Party } from "../vocabulary.js";
import type { World } from "../world.js";

export type NameIndex = Record<"whole" | "part", Map<string, string[]>>;

const LEGAL_FORM = /^(inc|ltd|llc|gmbh|corp|co|plc|ag|sa|bv)$/;
const MOST_SPELLINGS = 100;

/** A person's name is the same in any order, and with or without its initials. */
export function nameKey(words: readonly string[], of: Party): string {
  const kept = words.filter((word) => !/^[,.-]$/.test(word));
  return (of === "company" ? kept : kept.filter((word) => kept.length < 3 || word.length > 1).sort()).join(" ");
}

/** A part is any word of a person's name, or the first words of a company's. */
export function indexNames(names: readonly string[], of: Party): NameIndex {
  const index: NameIndex = { whole: new Map(), part: new Map() };
  for (const name of names) {
    const add = (to: Map<string, string[]>, words: string[]): void => {
      const key = nameKey(words, of);
      if (to.has(key)) to.get(key)?.push(name);
      else to.set(key, [name]);
    };
    const words = wordsIn(name).filter((word) => !/^[,.]$/.test(word));
    add(index.whole, words);
    if (of === "company" && LEGAL_FORM.test(words.at(-1) ?? "")) add(index.whole, words.slice(0, -1));
    for (const [at, word] of words.entries())
      if (word.length > 1) add(index.part, of === "company" ? words.slice(0, at + 1) : [word]);
  }
  return index;
}

/** Those who have a name. A search shows it as the text that was typed, wherever that finds them all. */
export function named(of: Party, text: string, stored: string[], world: World): Ask {
  const isPlain = stored.every((name) => fold(name).includes(fold(text)));
  if (world.isSearch && isPlain)
    return { of, named: text, where: [of === "contact" ? { is: "text", text } : test("name", "contains", text)] };
  return {
    of,
    named: text,
    where: [stored.length > MOST_SPELLINGS ? test("name", "contains", text) : oneOf("name", [...new Set(stored)])],
  };
}
