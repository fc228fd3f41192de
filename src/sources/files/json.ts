import { BracketSplitter, LineSplitter, type Splitter } from "./json-splitters.js";
import { type ReadRecord, TOO_LARGE } from "./json-value.js";
import { decode, EncodingError, MAX_GAP, MAX_RECORD_BYTES } from "./text.js";

export type { ReadRecord };

/**
 * Streams the records of NDJSON or of a JSON array. A bad record is yielded as an error and spares its neighbours.
 * Where reading cannot go on, the last item is a `fatal` error. In an array, `line` is the item's position, from 1.
 */
export async function* readJsonRecords(
  bytes: AsyncIterable<Uint8Array> | Uint8Array[],
  options: { encoding?: string } = {},
): AsyncGenerator<ReadRecord> {
  const splitter = new AnyShapeSplitter();
  const fatal = (error: string): ReadRecord => ({ line: splitter.line, error, fatal: true });
  let sinceLastRecord = 0;
  try {
    for await (const text of decode(bytes, options.encoding)) {
      sinceLastRecord += text.length;
      for (const record of splitter.push(text)) {
        sinceLastRecord = 0;
        yield record;
        if ("fatal" in record) return;
      }
      if (sinceLastRecord > MAX_GAP) {
        return yield fatal(`${TOO_LARGE}, and has not ended after 16 MB. The rest was not read.`);
      }
    }
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    return yield fatal(`${error.message} Nothing from here on was read.`);
  }
  yield* splitter.end();
}

/** Waits for the first characters, which tell the shapes apart. */
class AnyShapeSplitter implements Splitter {
  private chosen: Splitter | undefined;
  private opening = "";
  private firstLine = 1;

  get line(): number {
    return this.chosen?.line ?? this.firstLine;
  }

  push(text: string): Iterable<ReadRecord> {
    if (this.chosen) return this.chosen.push(text);
    const all = this.opening + text;
    const opening = all.trimStart();
    this.firstLine += all.slice(0, all.length - opening.length).split("\n").length - 1;
    this.opening = opening;
    if (/^(\{\s*)?$/.test(opening) && opening.length < MAX_RECORD_BYTES) return [];
    if (opening.startsWith("[")) {
      this.chosen = new BracketSplitter("array");
      return this.chosen.push(opening.slice(1));
    }
    const indented = /^\{[ \t\r]*\n\s*"/.test(opening);
    this.chosen = indented ? new BracketSplitter("objects") : new LineSplitter(this.firstLine);
    return this.chosen.push(opening);
  }

  end(): Iterable<ReadRecord> {
    return this.chosen?.end() ?? new LineSplitter(this.firstLine).push(`${this.opening}\n`);
  }
}
