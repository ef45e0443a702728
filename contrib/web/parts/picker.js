// A box in which one of thousands of names is found by typing.
import { html, useId, useMemo, useState } from "../core/libraries.js";
import { Icon } from "./icon.js";

/**
 * @typedef {object} Candidate
 * @property {string} value
 * @property {string} text
 * @property {string} [note]
 * @property {string} [also] More text by which it is found, such as GUIDs.
 * @property {import("./icon.js").IconName} [icon]
 */

const MOST_SHOWN = 10;

/** @type {(host: Host) => Candidate} */
export const hostCandidate = (host) => ({
  value: host.name,
  text: host.name,
  note: "host",
  icon: "host",
  also: [host.node, ...host.nics.flatMap((nic) => [nic.guid, nic.ipv4])].join(" "),
});

/** @type {(device: Switch) => Candidate} */
export const switchCandidate = (device) => ({
  value: device.id,
  text: device.name,
  note: `switch on ${device.fabric}`,
  icon: "switch",
  also: device.id,
});

/**
 * Those whose name starts with the text come first.
 * @param {Candidate[]} candidates
 * @param {string} typed
 */
function best(candidates, typed) {
  const wanted = typed.trim().toLowerCase();
  /** @param {Candidate} candidate */
  const rank = ({ text }) =>
    Number(text.toLowerCase() !== wanted) + Number(!text.toLowerCase().startsWith(wanted));
  return candidates
    .filter(({ text, also = "" }) => `${text} ${also}`.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SHOWN);
}

/**
 * @param {object} props
 * @param {string} props.label
 * @param {() => Candidate[]} props.candidates Is called only while the list is open.
 * @param {(candidate: Candidate) => void} props.onPick
 * @param {string} [props.text] What was picked.
 * @param {string} [props.id]
 */
export function Picker({ label, candidates, onPick, text = "", id }) {
  const list = useId();
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const [place, setPlace] = useState(0);
  const open = typed !== null;
  const all = useMemo(() => (open ? candidates() : []), [open]);
  const shown = useMemo(() => best(all, typed ?? ""), [all, typed]);

  /** @param {string | null} value */
  function type(value) {
    setTyped(value);
    setPlace(0);
  }

  /** @param {Candidate} candidate */
  function pick(candidate) {
    type(null);
    onPick(candidate);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !open) type("");
    else if (step) setPlace((place + step + shown.length) % shown.length || 0);
    else if (event.key === "Enter" && shown[place]) pick(shown[place]);
    else if (event.key === "Escape" && open) type(null);
    else return;
    event.preventDefault();
  }

  return html`<div class="picker with-icon">
    <${Icon} name="search" />
    <input
      id=${id}
      type="text"
      role="combobox"
      autocomplete="off"
      spellcheck=${false}
      aria-label=${label}
      aria-expanded=${open}
      aria-controls=${list}
      aria-activedescendant=${shown[place] && `${list}-${place}`}
      placeholder=${label}
      value=${typed ?? text}
      onClick=${() => open || type("")}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ e) => type(e.currentTarget.value)}
      onBlur=${() => type(null)}
      onKeyDown=${onKey}
    />
    <ul id=${list} role="listbox" hidden=${!open} onMouseDown=${(/** @type {Event} */ e) => e.preventDefault()}>
      ${shown.map(
        (candidate, i) => html`<li
          id="${list}-${i}"
          role="option"
          aria-selected=${i === place}
          onClick=${() => pick(candidate)}
        >
          ${candidate.icon && html`<${Icon} name=${candidate.icon} />`}
          <span class="name">${candidate.text}</span>
          <span class="muted">${candidate.note}</span>
        </li>`,
      )}
      ${shown.length === 0 && html`<li class="muted">Nothing has that name</li>`}
    </ul>
  </div>`;
}
