import { endText, number, plural, sentence, someOf } from "../core/format.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { Facts } from "../parts/layout.js";
import { ActionButton } from "./dialog.js";

/** @param {Maintenance["status"]} status */
export function scopeText({ scope: { switches = [], links = [], hosts = [] } = {} } = {}) {
  const cables = links.map(({ at, peer }) => `${endText(at)} to ${endText(peer)}`);
  return someOf([...switches.map(({ at }) => endText(at)), ...cables, ...hosts]);
}

/** @param {Outcome & {items?: Maintenance[], forecasts?: Forecast[]}} outcome */
function effect({ items, forecasts = [], error }) {
  const status = items?.[0]?.status;
  if (!status || (error && status.phase === "Refused")) return null;
  const { hosts = [], phase, message = "" } = status;
  const routes = forecasts.map(({ fabric, refusal, movedPairs, pairs }) => [
    `Routes of ${fabric}`,
    refusal ?? `${number(movedPairs)} of ${plural(pairs, "pair")} of host ports get another route`,
  ]);
  const facts = [
    ["Refused", phase === "Refused" && sentence(message)],
    ["Taken out of use", scopeText(status)],
    [
      "Hosts that lose their group label",
      hosts.length ? `${number(hosts.length)}: ${someOf(hosts, 8)}` : "None",
    ],
    ...routes,
  ];
  return html`<${Facts} facts=${facts} />`;
}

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
 * It undrains a target that has a maintenance.
 * @param {{target: string[], title: string}} props The target is in the words of the CLI.
 */
export function DrainButton({ target, title }) {
  const { maintenances } = useLive();
  const [kind, name, port] = target;
  /** @param {End} [end] */
  const isTarget = (end) => [end?.id, end?.device].includes(name) && end?.port === port;
  const own = maintenances.find(({ spec, status }) => {
    if (kind === "link")
      return (
        spec.link && status?.scope?.links?.some(({ at, peer }) => isTarget(at) || isTarget(peer))
      );
    if (kind === "switch")
      return spec.switch && status?.scope?.switches?.some(({ at }) => isTarget(at));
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
    body: (values) => ({ target, ...values }),
    effect,
    done: "It has been asked for. The view Maintenance shows how far it is.",
  });
  return html`<${ActionButton} action=${action}>Drain<//>`;
}
