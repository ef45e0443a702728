import { html } from "../core/libraries.js";
import { ActionButton } from "./dialog.js";

/** @param {{device: Switch}} props One on InfiniBand. */
export function RenameButton({ device }) {
  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: `Rename ${device.name}`,
    route: "rename",
    verb: "Rename",
    fields: [
      { key: "name", label: "New name" },
      { key: "reset", label: "Take back the name that was given", value: false },
    ],
    body({ name, reset }) {
      if (reset) return { switch: device.id, reset };
      return name.trim() ? { switch: device.id, name: name.trim() } : "Type the new name.";
    },
  });
  return html`<${ActionButton} action=${action}>Rename<//>`;
}
