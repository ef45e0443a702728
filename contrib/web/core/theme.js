// Light or dark: the user's choice, or else the system's.
import { Store } from "./store.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const theme = new Store("");

function apply() {
  const name = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

system.addEventListener("change", apply);
apply();

/** A hook, for whatever draws on a canvas. */
export const useTheme = () => theme.use();

export function toggleTheme() {
  localStorage.setItem("theme", theme.value === "dark" ? "light" : "dark");
  apply();
}

/** @param {string} name A variable of style/base.css, without its dashes. */
export function styleValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
