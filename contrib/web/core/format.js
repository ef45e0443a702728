// Figures and times as text. What is not known gives "".
import { d3 } from "./libraries.js";

const withPrefix = d3.format(".3~s");

/** Orders names as people would: leaf-2 before leaf-10. */
export const byName = new Intl.Collator("en", { numeric: true, sensitivity: "base" }).compare;

/** @param {Figure} [value] */
export const number = (value) => (value == null ? "" : d3.format(",")(value));

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) =>
  `${number(count)} ${count === 1 ? noun : noun + (/(ch|s)$/.test(noun) ? "es" : "s")}`;

/**
 * As in "12.5 Gb/s".
 * @param {Figure | undefined} value
 * @param {string} unit
 */
export function quantity(value, unit) {
  if (value == null) return "";
  if (value < 1) return `${d3.format(".2~r")(value)} ${unit}`;
  return withPrefix(value).replace(/[a-z]?$/i, (prefix) => ` ${prefix}${unit}`);
}

/** @param {Figure} [bytes] For each second. Links are rated in bits, so that is what we show. */
export const bandwidth = (bytes) => quantity(bytes == null ? null : bytes * 8, "b/s");

/** @param {Figure} [share] From 0 to 1. */
export function percent(share) {
  if (share == null) return "";
  return share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.max(Math.round(seconds), 0)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/** @param {string} [time] In RFC 3339. It is shown in the browser's time zone. */
export const moment = (time) => (time ? d3.timeFormat("%Y-%m-%d %H:%M:%S")(new Date(time)) : "");

/** @param {{width?: string, speed?: string}} [link] */
export const rate = (link) => [link?.width, link?.speed].filter(Boolean).join(" ");

/** @param {End} [end] */
export const endText = (end) => [end?.device ?? end?.id, end?.port].filter(Boolean).join(" ");

/** @param {number} [tier] */
export const tierName = (tier) =>
  tier ? (["Leaf", "Spine", "Core"][tier - 1] ?? `Tier ${tier}`) : "";

/** @param {string} text A message of the CLI's. Its first word may be a name, which must not change. */
export const sentence = (text) =>
  text
    .replace(
      /^(an?|the|this|there|it|no|nobody|cannot|fabric) /,
      (word) => word[0].toUpperCase() + word.slice(1),
    )
    .replace(/[^.!?]$/, "$&.");

/**
 * The first few, and how many more there are.
 * @param {string[]} names
 */
export function someOf(names, most = 4) {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

/** @param {string} text */
export const words = (text) => text.match(/\S+/g) ?? [];
