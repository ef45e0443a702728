// The libraries in vendor/, which index.html loads as plain scripts.

/**
 * @type {{preact: typeof import("preact"), preactHooks: typeof import("preact/hooks"),
 *   htm: typeof import("htm").default, d3: typeof import("d3"), uPlot: typeof import("uplot")}}
 */
const loaded = /** @type {any} */ (globalThis);

export const { d3, uPlot } = loaded;
export const { render } = loaded.preact;
export const {
  useCallback,
  useEffect,
  useErrorBoundary,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} = loaded.preactHooks;

/** Makes elements. Whatever is put into the template stays text, or an attribute's value. */
export const html = loaded.htm.bind(loaded.preact.h);
