import { isInForce } from "../core/health.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { ActionButton } from "./dialog.js";

/** @param {{name: string}} props A FabricMaintenance's. */
export function UndrainButton({ name }) {
  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: `End ${name}`,
    route: "undrain",
    verb: "Undrain",
    fields: [],
    body: () => ({ name }),
  });
  return html`<${ActionButton} action=${action}>Undrain<//>`;
}

/**
 * It undrains a target whose maintenance is in force.
 * @param {{target: string[], title: string}} props The target is in the words of the CLI.
 */
export function DrainButton({ target, title }) {
  const { model, maintenances } = useLive();
  const [kind, name, port] = target;
  /** @param {End} [end] */
  const isTarget = (end) => [end?.id, end?.device].includes(name) && end?.port === port;
  const own = maintenances.filter(isInForce).find(({ spec, status }) => {
    if (kind === "link")
      return (
        spec.link && status?.scope?.links?.some(({ at, peer }) => isTarget(at) || isTarget(peer))
      );
    if (kind === "switch") return spec.switch && status?.scope?.switches?.some(isTarget);
    return (
      name === { host: spec.host, domain: spec.domain, "device-group": spec.deviceGroup }[kind]
    );
  });
  if (own) return html`<${UndrainButton} name=${own.metadata.name} />`;

  /** @returns {import("./dialog.js").Action} */
  const action = () => ({
    title: `Drain ${kind === "link" ? "the link of " : ""}${title}`,
    route: "drain",
    verb: "Drain",
    danger: true,
    fields: [
      { key: "reason", label: "Reason", hint: "new fans" },
      { key: "for", label: "Ends by itself after", hint: "never, or as in 2h" },
      { key: "cordon", label: "Also cordon the hosts' Nodes", value: false },
      { key: "force", label: "Do not wait for their jobs", value: false },
    ],
    body: (values) => ({
      target: target.with(1, kind === "switch" || kind === "link" ? model.wordFor(name) : name),
      ...values,
    }),

    done: "It has been asked for. The view Maintenance shows how far it is.",
  });
  return html`<${ActionButton} action=${action}>Drain<//>`;
}
