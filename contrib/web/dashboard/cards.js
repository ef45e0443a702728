// The dashboard's short lists. Each leads to the view that has all.
import { NoEvents, useEvents } from "../alarms/events.js";
import { number, plural } from "../core/format.js";
import { isActive } from "../core/health.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Answered, Card, Empty, Time } from "../parts/layout.js";
import { deviceHref } from "../parts/links.js";
import { Sign } from "../parts/status.js";
import { useListing } from "../tables/listing.js";

const LINES = 6;

/** @type {Record<string, string | undefined>} These events have the alarm's own message. */
const PREFIXES = { AlarmRaised: "Alarm: ", AlarmCleared: "Cleared: " };

/** @param {{tone: Severity, url: string, note?: Content, children: Content}} props */
function Line({ tone, url, note, children }) {
  return html`<li><a href=${url}>
    <${Sign} tone=${tone} text=${tone} /><span class="name">${children}</span><span class="muted">${note}</span>
  </a></li>`;
}

/** @param {{checks: import("../core/api.js").Answer<{findings: Finding[]}>}} props */
export function Attention({ checks }) {
  const { alarms, alarmsUnread } = useLive();
  const raised = alarms.filter(isActive).map(
    ({ metadata: { name }, spec, status }) => html`<${Line}
    tone=${status?.severity}
    url=${href(["alarms"], { name })}
    note=${spec?.acknowledged ? "acknowledged" : "alarm"}
  >${status?.message}<//>`,
  );

  /** @param {{findings: Finding[]}} data */
  function show({ findings }) {
    const alike = d3.groups(
      findings.filter(({ unknown }) => !unknown),
      ({ check }) => check,
    );
    const found = alike.map(
      ([check, [first, ...more]]) => html`<${Line}
      tone=${first.severity}
      url=${href(["checks"], { check })}
      note=${plural(more.length + 1, "finding")}
    >${first.title ?? check}: ${first.subject}${more.length > 0 && " and more"}<//>`,
    );
    const lines = [...raised.slice(0, LINES - Math.min(found.length, 2)), ...found].slice(0, LINES);
    if (lines.length) return html`<ul class="lines">${lines}</ul>`;
    const sure = !findings.length && !alarmsUnread;
    return html`<${Empty} icon=${sure ? "good" : "unknown"} title="No alarm or finding is known">
      ${findings.length > 0 && `${plural(findings.length, "check")} could not be made.`}
    <//>`;
  }

  return html`<${Card} title="Needs attention" flush tools=${html`<a href=${href(["alarms"])}>Alarms</a><a href=${href(["checks"])}>Checks</a>`}>
    ${raised.length && !checks.data ? show({ findings: [] }) : html`<${Answered} answer=${checks} show=${show} />`}
  <//>`;
}

export function RecentEvents() {
  const { model } = useLive();
  /** @param {Items<FabricEvent>} data */
  const show = ({ items }) =>
    items.length
      ? html`<ul class="lines">
          ${items.slice(0, LINES).map(
            ({ severity, kind, message, time, at }) => html`<${Line}
            tone=${severity}
            url=${(at && deviceHref(model, at)) ?? href(["events"])}
            note=${html`<${Time} time=${time} short />`}
          >${PREFIXES[kind]}${message}<//>`,
          )}
        </ul>`
      : html`<${NoEvents} />`;
  return html`<${Card} title="Recent events" flush tools=${html`<a href=${href(["events"])}>All events</a>`}>
    <${Answered} answer=${useEvents({ limit: LINES })} show=${show} />
  <//>`;
}

export function Inventory() {
  /** @param {{devices: InventoryDevice[]}} data */
  function show({ devices }) {
    const real = devices.filter(({ kind }) => kind !== "aggregationNode");
    const models = d3.flatGroup(
      real,
      ({ kind }) => kind,
      ({ model }) => model,
    );
    return html`<div class="scroller"><table aria-label="Inventory">
      <thead><tr><th>Model</th><th>Kind</th><th class="number">Devices</th><th>Firmware</th></tr></thead>
      <tbody>
        ${d3
          .sort(models, ([, , same]) => -same.length)
          .map(([kind, model, same]) => {
            const versions = d3
              .groups(same, ({ firmware }) => firmware)
              .sort(([, a], [, b]) => b.length - a.length);
            return html`<tr>
            <td><a href=${href(["firmware"], { kind, model })}>${model}</a></td>
            <td>${kind}</td>
            <td class="number">${number(same.length)}</td>
            <td class="prose"><div class="tools">
              ${versions.map(
                ([
                  firmware,
                  { length },
                ]) => html`<a href=${href(["firmware"], { kind, model, firmware })}>
                ${firmware}${versions.length > 1 && html` <span class="pill">${number(length)}</span>`}
              </a>`,
              )}
            </div></td>
          </tr>`;
          })}
      </tbody>
    </table></div>`;
  }
  return html`<${Card} title="Inventory" flush tools=${html`<a href=${href(["firmware"])}>All devices</a>`}>
    <${Answered} answer=${useListing("devices")} show=${show} />
  <//>`;
}
