import { LRUCache } from "lru-cache";

/** From the first age a use starts a new reading in the background, and from the second it waits for one. */
interface Ages {
  refreshMs: number;
  expiryMs: number;
}

const SECONDS_OLD: Ages = { refreshMs: 4000, expiryMs: 9000 };

interface Reading {
  value: Promise<unknown>;
  /** When it began, since it may show the data as it was then. */
  at: number;
  isRefreshing?: boolean;
}

/** Values that may be a little old. Only those in use are kept current, so an idle server reads nothing. */
export class Recent {
  readonly #readings = new LRUCache<string, Reading>({ max: 10_000 });

  constructor(private readonly clock = (): number => performance.now()) {}

  /** `read` is given the reading before it, which it may find to be still true. */
  get<T>(key: string, read: (last?: Promise<T>) => Promise<T>, { refreshMs, expiryMs } = SECONDS_OLD): Promise<T> {
    const [known, at] = [this.#readings.get(key), this.clock()];
    const last = known?.value as Promise<T> | undefined;
    if (!known || at - known.at > expiryMs) {
      const value = read(last);
      this.#readings.set(key, { value, at });
      value.catch(() => this.#readings.delete(key));
      return value;
    }
    if (at - known.at > refreshMs && !known.isRefreshing) {
      known.isRefreshing = true;
      const value = read(last);
      // If this fails, the old value expires, and the call that then waits for a new one gets the error.
      value.then(
        () => this.#readings.peek(key) === known && this.#readings.set(key, { value, at }),
        () => {},
      );
    }
    return known.value as Promise<T>;
  }
}
