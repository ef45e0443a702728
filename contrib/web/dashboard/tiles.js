// Health at a glance.
import { bandwidth, number, plural } from "../core/format.js";
import { isActive, isInForce, SEVERITIES, stateVerdict } from "../core/health.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Status } from "../parts/status.js";

/** @param {{title: string, figure: string, url: string, tone?: Tone, note: string}} props */
function Tile({ title, figure, url, tone, note }) {
  return html`<a class="tile card" href=${url}>
    <span class="muted">${title}</span>
    <strong>${figure}</strong>
    ${tone ? html`<${Status} tone=${tone} text=${note} />` : html`<span class="muted">${note}</span>`}
  </a>`;
}

/** @param {{title: string, path: string, parts: {state?: LinkState, stale?: boolean}[]}} props */
function StateTile({ title, path, parts }) {
  const counts = d3.rollup(
    parts,
    ({ length }) => length,
    (part) => stateVerdict(part).tone,
  );
  const [down, stale] = [counts.get("critical"), counts.get("unknown")];
  let verdict = { tone: "good", note: "All up", url: href([path]) };
  if (down)
    verdict = {
      tone: "critical",
      note: `${number(down)} down`,
      url: href([path], { sort: "status" }),
    };
  else if (stale) verdict = { ...verdict, tone: "unknown", note: `${number(stale)} stale` };
  else if (!parts.length) verdict = { ...verdict, tone: "unknown", note: "None known" };
  return html`<${Tile} title=${title} figure=${number(parts.length)} ...${verdict} />`;
}

function HostTile() {
  const { hosts } = useLive().model;
  const ill = hosts.filter(({ healthy, stale }) => !healthy && !stale).length;
  const stale = hosts.filter((host) => host.stale).length;
  let verdict = { tone: "good", note: "All healthy" };
  if (ill) verdict = { tone: "warning", note: `${number(ill)} not healthy` };
  else if (stale) verdict = { tone: "unknown", note: `${number(stale)} stale` };
  else if (!hosts.length) verdict = { tone: "unknown", note: "None known" };
  return html`<${Tile} title="Hosts" figure=${number(hosts.length)} url=${href(["hosts"], ill ? { sort: "-status" } : {})} ...${verdict} />`;
}

/**
 * @param {{title: string, path: string, severities: Severity[], doubt?: string | false}} props The doubt
 *   is why there may be some, though none is known.
 */
function SeverityTile({ title, path, severities, doubt }) {
  const worst = SEVERITIES.findLast((severity) => severities.includes(severity));
  const note = worst
    ? `${number(severities.filter((each) => each === worst).length)} ${worst}`
    : doubt || "None";
  return html`<${Tile} title=${title} figure=${number(severities.length)} url=${href([path])} tone=${worst ?? (doubt ? "unknown" : "good")} note=${note} />`;
}

/** @param {{traffic: Traffic[], checks: import("../core/api.js").Answer<{findings: Finding[]}>}} props */
export function Tiles({ traffic, checks }) {
  const { model, alarms, alarmsUnread, maintenances, maintenancesUnread, state } = useLive();
  const [unmade = [], findings = []] = [true, false].map((wanted) =>
    checks.data?.findings.filter(({ unknown = false }) => unknown === wanted),
  );
  const unjudged = model.hosts.length > 0 && model.hosts.every(({ stale }) => stale);
  const groups = model.domains.filter(({ tier }) => tier === 1).length;
  const sent = traffic
    .flatMap(({ source, tiers = [] }) => (source === "host" ? [] : tiers))
    .filter(
      ({ tier, bytesPerSecond }) => tier === "server_to_leaf" && bytesPerSecond !== undefined,
    );
  const drains = maintenances.filter(isInForce);

  return html`<div class="tiles">
    <${HostTile} />
    <${StateTile} title="Switches" path="switches" parts=${model.switches} />
    <${StateTile} title="Cables" path="cables" parts=${model.links} />
    ${
      state.source === "cluster" || alarms.length
        ? html`<${SeverityTile} title="Alarms" path="alarms" doubt=${(alarmsUnread || unjudged) && "Not known"} severities=${alarms.filter(isActive).map(({ status }) => status?.severity)} />`
        : html`<${Tile} title="Groups" figure=${number(groups)} url=${href(["groups"])} note="on ${plural(model.fabrics.length, "fabric")}" />`
    }
    ${
      checks.data
        ? html`<${SeverityTile} title="Findings" path="checks" doubt=${unmade.length > 0 && `${unmade.length} not checked`} severities=${findings.map(({ severity }) => severity)} />`
        : html`<${Tile} title="Findings" figure="…" url=${href(["checks"])} note=${checks.error ? "Not known" : "Checking"} />`
    }
    ${
      state.source === "cluster" &&
      html`<${Tile}
      title="Maintenance"
      figure=${number(drains.length)}
      url=${href(["maintenance"])}
      tone=${drains.length ? "maintenance" : maintenancesUnread ? "unknown" : "good"}
      note=${drains.length ? plural(new Set(drains.flatMap(({ status }) => status?.hosts ?? [])).size, "host") : maintenancesUnread ? "Not known" : "None"}
    />`
    }
    ${sent.length > 0 && html`<${Tile} title="Traffic" figure=${bandwidth(d3.sum(sent, (tier) => tier.bytesPerSecond))} url=${href(["charts"])} note="sent by hosts" />`}
  </div>`;
}
