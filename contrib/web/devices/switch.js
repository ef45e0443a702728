import { DrainButton } from "../actions/drain.js";
import { FirmwareButton } from "../actions/firmware.js";
import { RenameButton } from "../actions/rename.js";
import { withQuery } from "../core/api.js";
import { tierName } from "../core/format.js";
import { stateVerdict } from "../core/health.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Card, Facts, Page } from "../parts/layout.js";
import { GroupLink } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { useListing } from "../tables/listing.js";
import { DeviceSections, MapButton, Unknown } from "./device.js";
import { PortPage } from "./port.js";

/** @param {{device: Switch}} props */
function SwitchFacts({ device: { id, name, fabric, tier, domain, description } }) {
  /** @type {InventoryDevice | undefined} */
  const known = useListing(withQuery("devices", { name: id })).data?.devices[0];
  const facts = [
    ["Tier", tierName(tier)],
    [tier === 1 ? "Group" : "Domain", domain && html`<${GroupLink} name=${domain} />`],
    ["Fabric", fabric],
    ["ID", html`<span class="mono">${id}</span>`],
    ["LID", known?.lid],
    ["Model", known?.model],
    ["Firmware", known?.firmware],
    ["PSID", known?.psid],
    ["Description", description !== name && description],
  ];
  return html`<${Card}><${Facts} facts=${facts} /><//>`;
}

/** @param {{name: string, part?: string}} props The name is its ID, which outlasts a rename. */
export function SwitchPage({ name, part }) {
  const { model } = useLive();
  const device = model.find({ device: name, id: name, kind: "switch" }).switch;
  const trail = [{ title: "Switches", url: href(["switches"]) }];
  if (!device) return html`<${Unknown} noun="switch" name=${name} />`;
  const { id, fabric } = device;
  if (part)
    return html`<${PortPage} id=${id} port=${part} trail=${[...trail, { title: device.name, url: href(["switches", id]) }]} />`;

  const infiniband = model.fabrics.some(
    (each) => each.name === fabric && each.kind === "infiniband",
  );
  const tools = html`<${MapButton} name=${id} />
    ${infiniband && html`<${RenameButton} device=${device} /><${FirmwareButton} devices=${[model.wordFor(id)]} />`}
    <${DrainButton} target=${["switch", id]} title=${device.name} />`;
  return html`<${Page} title=${device.name} trail=${trail} beside=${html`<${Status} ...${stateVerdict(device)} />`} tools=${tools}>
    <${SwitchFacts} device=${device} />
    <${DeviceSections} id=${id} scope=${{ fabric, device: device.name }} />
  <//>`;
}
