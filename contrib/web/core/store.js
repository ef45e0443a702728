import { useLayoutEffect, useState } from "./libraries.js";

/**
 * One value for the whole page. Components that use it are drawn again when it is set.
 * @template Value
 */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {Value} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {Value} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  /** A hook. */
  use() {
    const [, setSeen] = useState(this.value);
    useLayoutEffect(() => {
      const listener = () => setSeen(this.value);
      this.#listeners.add(listener);
      return () => this.#listeners.delete(listener);
    }, []);
    return this.value;
  }
}
