// Any counter of the whole fabric, a DeviceGroup, a device or a port.
import { byName } from "../core/format.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { setQuery, useRoute } from "../core/router.js";
import { Button, Select } from "../parts/controls.js";
import { Page } from "../parts/layout.js";
import { deviceHref } from "../parts/links.js";
import { hostCandidate, Picker, switchCandidate } from "../parts/picker.js";
import { Chart, RangeChoice } from "./chart.js";
import { COUNTERS, counterTitle } from "./counters.js";

/** @typedef {import("../parts/picker.js").Candidate} Candidate */

const ALL = "All ports";

export function ChartsView() {
  const { model, deviceGroups } = useLive();
  const { counter = "transmit_bytes", fabric, device, port, group } = useRoute().query;
  const found = model.find({ device });
  const ports = model
    .attachmentsOf(found.switch?.id ?? device ?? "")
    .map(({ near }) => near.port ?? "");
  const url = deviceHref(model, { device }, port);

  /** @returns {Candidate[]} */
  const candidates = () => [
    { value: "", text: ALL, icon: "map" },
    ...deviceGroups.map(
      ({ metadata: { name } }) =>
        /** @type {Candidate} */ ({ value: name, text: name, note: "device group", icon: "tag" }),
    ),
    ...model.switches.map(switchCandidate),
    ...model.hosts.map(hostCandidate),
  ];
  /** @param {Candidate} candidate */
  const pick = ({ value, text, icon }) =>
    setQuery({
      fabric: null,
      port: null,
      group: icon === "tag" && value,
      device: icon !== "tag" && value && text,
    });

  const tools = html`<${Picker} label="Device or device group" text=${group ?? device ?? ALL} candidates=${candidates} onPick=${pick} />
    ${
      device &&
      html`<${Select}
      label="Port"
      value=${port}
      options=${[{ value: "", text: "All its ports" }, ...ports.sort(byName).map((value) => ({ value, text: `Port ${value}` }))]}
      onChange=${(/** @type {string} */ port) => setQuery({ port })}
    />`
    }
    <select aria-label="Counter" value=${counter} onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) => setQuery({ counter: event.currentTarget.value })}>
      ${Object.entries(COUNTERS).map(
        ([label, names]) => html`<optgroup label=${label}>
        ${names.map((name) => html`<option value=${name}>${counterTitle(name)}</option>`)}
      </optgroup>`,
      )}
    </select>
    <${RangeChoice} />
    ${url && html`<${Button} url=${url}>Details<//>`}`;

  const subject = group ?? ([device, port].filter(Boolean).join(" ") || "all ports");
  return html`<${Page} title="Charts" tools=${tools}>
    <${Chart} large title="${counterTitle(counter)} of ${subject}" counters=${[counter]} scope=${{ fabric, device, port, group }} />
  <//>`;
}
