import { isSilenced } from "../core/health.js";
import { html } from "../core/libraries.js";
import { ActionButton } from "./dialog.js";

/** @type {Record<string, string>} */
const VERBS = { ack: "Acknowledge", unack: "Reopen", silence: "Silence", unsilence: "Unsilence" };

/** @param {{alarm: Alarm}} props */
export function AlarmButtons({ alarm }) {
  const { name } = alarm.metadata;
  /** @type {(verb: string) => import("./dialog.js").Action} */
  const action = (verb) => ({
    title: `${VERBS[verb]} ${name}`,
    route: "alarms",
    verb: VERBS[verb],
    fields: [
      { key: "comment", label: "Comment", hint: alarm.spec?.comment ?? "cable ordered" },
      ...(verb === "silence" ? [{ key: "for", label: "For", value: "1h" }] : []),
    ],
    body: (values) => ({ verb, names: [name], ...values }),
  });
  const verbs = [
    alarm.spec?.acknowledged ? "unack" : "ack",
    isSilenced(alarm) ? "unsilence" : "silence",
  ];
  return html`<span class="buttons">
    ${verbs.map((verb) => html`<${ActionButton} action=${() => action(verb)}>${VERBS[verb]}<//>`)}
  </span>`;
}
