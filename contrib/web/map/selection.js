// What was clicked on the map: a device, a cable, a domain or its uplinks.
import { DrainButton } from "../actions/drain.js";
import { bandwidth, endText, percent, plural, rate, tierName } from "../core/format.js";
import { alarmsByDevice, hostVerdict, stateVerdict } from "../core/health.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useLoads } from "../core/loads.js";
import { deviceKey, linkId } from "../core/model.js";
import { setQuery } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Facts } from "../parts/layout.js";
import { deviceHref, EndLink, GroupLink } from "../parts/links.js";
import { Sign, Status } from "../parts/status.js";
import { GradeSign, Listing, Panel } from "./panel.js";
import { sizeOf, titleOf } from "./tree.js";

/** @typedef {import("./grades.js").Grader} Grader */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * @typedef {object} Selection
 * @property {string} title
 * @property {Link[]} links
 * @property {string} [key] A device's.
 * @property {Link} [link]
 * @property {import("./tree.js").Branch} [branch]
 */

/**
 * @param {Tree} tree
 * @param {string} [name] As in data-select.
 * @returns {Selection | undefined}
 */
export function resolve({ model, homes, linkById, branches }, name = "") {
  const [, kind, key] = name.match(/^(\w+):(.*)$/s) ?? [];
  const [link, branch] = [linkById.get(key), branches.get(key)];
  if (kind === "link" && link)
    return { title: `${endText(link.a)} to ${endText(link.b)}`, links: [link], link };
  if (kind === "domain" && branch) return { title: titleOf(branch), links: [], branch };
  if (kind === "uplinks" && branch)
    return { title: `Uplinks of ${titleOf(branch)}`, links: branch.uplinks };
  if (kind !== "device" || !homes.has(key)) return undefined;
  const links = model.attachmentsOf(key).map(({ link }) => link);
  return { title: model.switchById.get(key)?.name ?? key, links, key };
}

/**
 * @param {Selection} selection
 * @param {import("./layout.js").Layout} layout
 * @param {Grader} grader
 * @returns {import("./overlay.js").Emphasis}
 */
export function emphasize({ key, link, links, branch }, layout, grader) {
  const keys = key ? [key] : link ? [link.a, link.b].map(deviceKey) : [];
  const areas = branch ? [layout.frames.get(branch.id)] : keys.map((each) => layout.areaOf(each));
  // Of a bundle, only what is wrong: all of it would hide everything else.
  const drawn = keys.length ? links : links.filter((each) => grader.notable(grader.link(each)));
  return {
    wires: drawn.map((each) => ({
      link: each,
      style: each.b.kind === "switch" ? `chosen ${grader.link(each).name}` : "trace",
    })),
    rings: areas.map((area) => ({ area, style: "chosen" })),
  };
}

/** @param {{select: string, grade: import("./grades.js").Grade, text: string, note?: string}} props */
function Entry({ select, grade, text, note }) {
  return html`<button type="button" onClick=${() => setQuery({ select })}>
    <${GradeSign} grade=${grade} /><span class="name">${text}</span><span class="muted">${note}</span>
  </button>`;
}

/** @param {{tree: Tree, name: string}} props */
function DeviceDetails({ tree, name }) {
  const { model, alarms } = useLive();
  const [device, host] = [model.switchById.get(name), model.hostByName.get(name)];
  const verdict = device ? stateVerdict(device) : host && hostVerdict(host);
  const stranger =
    model.attachmentsOf(name)[0]?.near.kind === "router"
      ? "A router"
      : "An adapter whose host is not known";
  const url = deviceHref(model, { id: name, device: name });
  const facts = [
    ["State", verdict ? html`<${Status} ...${verdict} />` : stranger],
    ["Tier", tierName(device?.tier)],
    ["Rail", tree.rails.get(name)],
    ["ID", device && html`<span class="mono">${name}</span>`],
    ["Group", host?.group && html`<${GroupLink} name=${host.group} />`],
  ];
  return html`<${Facts} facts=${facts} />
    ${host?.detail && html`<p>${host.detail}</p>`}
    ${
      url &&
      html`<div class="tools">
      <${Button} url=${url}>Details<//>
      ${host && html`<${Button} onClick=${() => setQuery({ tool: "path", from: name, select: null })}>Path from here<//>`}
      <${DrainButton} target=${[host ? "host" : "switch", name]} title=${device?.name ?? name} />
    </div>`
    }
    <${Listing}
      title="Alarms"
      items=${alarmsByDevice(alarms).get(name) ?? []}
      row=${(/** @type {Alarm} */ { status = {} }) => html`<${Sign} tone=${status.severity} text=${status.severity} />${status.message}`}
    />`;
}

/** @param {{link: Link}} props */
function LinkDetails({ link }) {
  const loads = useLoads();
  const ways = [link.a, link.b].map((end) => {
    const { transmit, load } = loads.at(link.fabric, end) ?? {};
    return [
      `Sent by ${end.device}`,
      transmit != null && `${bandwidth(transmit)}, ${percent(load)}`,
    ];
  });
  const facts = [
    ["State", html`<${Status} ...${stateVerdict(link)} />`],
    ["Rate", rate(link)],
    ["One end", html`<${EndLink} end=${link.a} />`],
    ["Other end", html`<${EndLink} end=${link.b} />`],
    ...ways,
  ];
  return html`<${Facts} facts=${facts} />
    <div class="tools">
      <${DrainButton} target=${["link", deviceKey(link.a), link.a.port]} title=${endText(link.a)} />
    </div>`;
}

/** @param {{branch: import("./tree.js").Branch, grader: Grader}} props */
function DomainDetails({ branch, grader }) {
  const { id, kind, tier, name, switches, rows, uplinks } = branch;
  const facts = [
    ["Has", sizeOf(branch)],
    ["Group", kind === "group" && html`<${GroupLink} name=${name} />`],
    ["Domain", kind === "domain" && tier > 0 && html`<span class="mono">${name}</span>`],
  ];
  return html`<${Facts} facts=${facts} />
    ${
      uplinks.length > 0 &&
      html`<ul><li>
      <${Entry} select="uplinks:${id}" grade=${grader.bundle(uplinks)} text=${plural(uplinks.length, "uplink")} />
    </li></ul>`
    }
    <${Listing}
      title="Switches"
      items=${switches}
      row=${(/** @type {Switch} */ each) => html`<${Entry} select="device:${each.id}" grade=${grader.switch(each)} text=${each.name} />`}
    />
    <${Listing}
      title="Hosts"
      items=${rows}
      row=${(/** @type {import("./tree.js").Row} */ row) => html`<${Entry} select="device:${row.key}" grade=${grader.row(row)} text=${row.key} />`}
    />`;
}

/** @param {{selection: Selection, tree: Tree, grader: Grader}} props */
export function SelectionPanel({ selection: { title, key, link, links, branch }, tree, grader }) {
  /** @param {Link} each */
  function row(each) {
    const [near, far] = deviceKey(each.b) === key ? [each.b, each.a] : [each.a, each.b];
    return html`<${Entry}
      select="link:${linkId(each)}"
      grade=${grader.link(each)}
      text="${key ? near.port : endText(near)} → ${far.device} / ${far.port}"
      note=${each.state === "down" ? "down" : grader.figure([each]) || rate(each)}
    />`;
  }
  const worstFirst = d3.sort(link ? [] : links, (each) => -Math.abs(grader.link(each).rank));

  return html`<${Panel} label="Selection" title=${title} onClose=${() => setQuery({ select: null })}>
    ${key && html`<${DeviceDetails} tree=${tree} name=${key} />`}
    ${link && html`<${LinkDetails} link=${link} />`}
    ${branch && html`<${DomainDetails} branch=${branch} grader=${grader} />`}
    <${Listing} title="Cables" items=${worstFirst} row=${row} />
  <//>`;
}
