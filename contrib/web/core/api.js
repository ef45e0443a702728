// Requests to the program that serves this page.
import { useEffect, useRef, useState } from "./libraries.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Adds the arguments that are set.
 * @param {string} path
 * @param {Arguments} [args]
 */
export function withQuery(path, args = {}) {
  const given = Object.entries(args).filter(([, v]) => v != null && v !== "" && v !== false);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return given.length ? `${path}?${query}` : path;
}

/**
 * For a link that the browser follows itself, such as a download.
 * @param {string} route
 * @param {Arguments} [args]
 */
export function apiUrl(route, args) {
  return withQuery(`/api/v1/${route}`, { ...args, token });
}

/**
 * Fails with an ApiError.
 * @param {string} route What follows /api/v1/.
 * @param {{method?: string, json?: object, body?: Blob, signal?: AbortSignal}} [options]
 * @returns {Promise<any>}
 */
export async function request(route, { method, json, body, signal } = {}) {
  let response, answer;
  try {
    response = await fetch(`/api/v1/${route}`, {
      method: method ?? (json ? "POST" : "GET"),
      headers: {
        Authorization: `Bearer ${token}`,
        ...(json && { "Content-Type": "application/json" }),
      },
      body: json ? JSON.stringify(json) : body,
      signal,
    });
    answer = await response.json();
  } catch {
    throw new ApiError("unifabric ui does not answer", 0);
  }
  if (!response.ok) throw new ApiError(answer.error ?? response.statusText, response.status);
  return answer;
}

/** Resolves once the page can be seen. A hidden one asks nothing, and holds no connection. */
export async function visible() {
  while (document.hidden)
    await new Promise((wake) =>
      document.addEventListener("visibilitychange", wake, { once: true }),
    );
}

/**
 * @template Data
 * @typedef {object} Answer
 * @property {Data} [data] The last that came. It stays while the same route is asked again.
 * @property {string} [error] Why the last request failed.
 * @property {() => void} reload
 */

const RETRY_MS = 3000;

/**
 * A hook that keeps the answer of a route current. One request is under way at a time, so changes
 * that come faster than the answers cost one more request, and not one each.
 * @param {string | null} route With null, nothing is asked.
 * @param {{everyMs?: number, version?: unknown}} [options] It asks again after that long, and when
 *   the version changes.
 * @returns {Answer<any>}
 */
export function useApi(route, { everyMs, version } = {}) {
  const [last, setLast] = useState(
    /** @type {{route?: string, data?: unknown, error?: string}} */ ({}),
  );
  const wake = useRef(() => {});

  // This comes first, so that it does not wake the loop that the next one is about to start.
  useEffect(() => wake.current(), [version]);
  useEffect(() => {
    if (route === null) return;
    const control = new AbortController();
    const { signal } = control;

    (async () => {
      while (!signal.aborted) {
        const woken = new Promise((resolve) => (wake.current = () => resolve(null)));
        let pauseMs = everyMs;
        await visible();
        try {
          setLast({ route, data: await request(route, { signal }) });
        } catch (failure) {
          if (signal.aborted) return;
          const { message, status } = /** @type {ApiError} */ (failure);
          setLast((old) => ({ ...(old.route === route && old), route, error: message }));
          if (status === 0 || status >= 500) pauseMs = RETRY_MS;
        }
        const timer = pauseMs && setTimeout(wake.current, pauseMs);
        await woken;
        clearTimeout(timer);
      }
    })();
    return () => {
      control.abort();
      wake.current();
    };
  }, [route, everyMs]);

  const { data, error } = last.route === route ? last : {};
  return { data, error, reload: () => wake.current() };
}
