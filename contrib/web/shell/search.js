// Finds any device, group or view. The key "/" leads to it.
import { html, useEffect } from "../core/libraries.js";
import { href } from "../core/router.js";
import { hostCandidate, Picker, switchCandidate } from "../parts/picker.js";
import { VIEWS } from "./views.js";

/** @typedef {import("../parts/picker.js").Candidate} Candidate */

/** @type {(path: string, candidate: Candidate) => Candidate} */
const under = (path, candidate) => ({ ...candidate, value: href([path, candidate.value]) });

/** @param {KeyboardEvent} event */
function focusOnSlash(event) {
  const typing = /** @type {Element} */ (event.target).closest("input, textarea, select, dialog");
  if (event.key !== "/" || typing) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
}

/** @param {{live: Partial<import("../core/live.js").Live>}} props */
export function Search({ live: { model, deviceGroups = [] } }) {
  useEffect(() => {
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  const { hosts = [], switches = [], domains = [] } = model ?? {};
  /** @returns {Candidate[]} */
  const candidates = () => [
    ...hosts.map((host) => under("hosts", hostCandidate(host))),
    ...switches.map((device) => under("switches", switchCandidate(device))),
    ...domains
      .filter(({ tier }) => tier === 1)
      .map(({ name }) =>
        under("groups", { value: name, text: name, note: "group", icon: "group" }),
      ),
    ...deviceGroups.map(({ metadata: { name } }) =>
      under("device-groups", { value: name, text: name, note: "device group", icon: "tag" }),
    ),
    ...VIEWS.map(({ path, title, icon }) => ({
      value: href([path]),
      text: title,
      note: "view",
      icon,
    })),
  ];

  return html`<${Picker}
    id="search"
    label="Search by name, GUID or address  ( / )"
    candidates=${candidates}
    onPick=${(/** @type {Candidate} */ { value }) => (location.hash = value)}
  />`;
}
