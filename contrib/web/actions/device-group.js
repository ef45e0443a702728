import { words } from "../core/format.js";
import { html } from "../core/libraries.js";
import { ActionButton } from "./dialog.js";

/** @param {DeviceGroup} [group] As --selector takes it. */
export function selectorText(group) {
  const { matchLabels, ...own } = group?.spec?.selector ?? {};
  const labels = Object.entries(matchLabels ?? {}).map(([key, value]) => [
    key.replace(/^(kind|tier)$/, "label:$1"),
    value,
  ]);
  return [...Object.entries(own), ...labels].map((term) => term.join("=")).join(",");
}

/** @param {{group?: DeviceGroup}} props Without one, it makes a new one. */
export function EditGroupButton({ group }) {
  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: group ? `Edit ${group.metadata.name}` : "New device group",
    route: "device-group",
    verb: "Save",
    fields: [
      ...(group ? [] : [{ key: "name", label: "Name", hint: "rack-7" }]),
      {
        key: "devices",
        label: "Devices",
        hint: "gpu-[25-28] nfs-*",
        value: group?.spec?.devices?.join(" "),
      },
      {
        key: "ports",
        label: "Ports",
        hint: "leaf-01:[33-40]",
        value: group?.spec?.ports?.join(" "),
      },
      {
        key: "selector",
        label: "Selector",
        hint: "kind=switch,tier=1,rack=r7",
        value: selectorText(group),
      },
    ],
    body({ name = group?.metadata.name, devices, ports, selector }) {
      if (!name || !(devices + ports + selector).trim())
        return "Give it a name, and devices, ports or a selector.";
      /** @type {(text: string, stored?: string[]) => string[]} A stored entry may have a space in it. */
      const entries = (text, stored) => (text === stored?.join(" ") ? stored : words(text));
      return {
        verb: "set",
        name,
        devices: entries(devices, group?.spec?.devices),
        ports: entries(ports, group?.spec?.ports),
        selector,
      };
    },
  });
  return html`<${ActionButton} action=${action} icon=${group ? undefined : "plus"}>${group ? "Edit" : "New device group"}<//>`;
}

/** @param {{name: string}} props */
export function DeleteGroupButton({ name }) {
  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: `Delete ${name}`,
    route: "device-group",
    verb: "Delete",
    danger: true,
    fields: [],
    body: () => ({ verb: "delete", name }),
  });
  return html`<${ActionButton} action=${action}>Delete<//>`;
}
