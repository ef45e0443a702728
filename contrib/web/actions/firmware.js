// A rollout takes hours and must not depend on a browser, so here it is only planned.
import { words } from "../core/format.js";
import { html } from "../core/libraries.js";
import { ActionButton } from "./dialog.js";

/** @param {Outcome & {steps?: FirmwareStep[]}} outcome */
function effect({ steps = [], ok }) {
  if (!steps.length) return null;
  return html`<div class="scroller"><table aria-label="Steps">
      <thead><tr><th>Device</th><th>Firmware</th><th>State</th><th>Steps</th></tr></thead>
      <tbody>
        ${steps.map(
          ({ device, adapter, firmware, state, message }) => html`<tr>
          <td class="name">${device} ${adapter}</td><td>${firmware}</td><td>${state}</td><td class="prose">${message}</td>
        </tr>`,
        )}
      </tbody>
    </table></div>
    ${ok && html`<p>Nothing is changed from here. To carry it out, run this in a terminal:</p>`}`;
}

/** @param {{devices?: string[], group?: string}} props What the form starts with. */
export function FirmwareButton({ devices = [], group }) {
  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: "Plan a firmware change",
    route: "firmware",
    fields: [
      { key: "devices", label: "Devices", hint: "spine-* gpu-[01-04]", value: devices.join(" ") },
      { key: "groups", label: "Device groups", value: group },
      {
        key: "image",
        label: "Image, in the plugin's firmwareDir",
        hint: "fw-Quantum-27_2012_1010.bin",
      },
    ],
    body({ devices, groups, image }) {
      if (!image.trim() || !(devices + groups).trim())
        return "Name the devices or a group, and the image.";
      return { devices: words(devices), groups: words(groups), image: image.trim() };
    },
    effect,
  });
  return html`<${ActionButton} action=${action}>Plan firmware<//>`;
}
