// Why there is nothing to show, and what to turn on.
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { Empty, Loading } from "./layout.js";

export function NoFabric() {
  const { source } = useLive().state;
  return html`<${Empty} icon="map" title="No hosts or switches are known">
    ${
      source === "files"
        ? "The file has none."
        : html`Nothing has been published to this cluster. Load the plugin into OpenSM, start the hook beside lldpd,
          or run <code>unifabric import --scan</code>.`
    }
  <//>`;
}

/** @param {{problems: string[], waiting?: boolean}} props */
export function NoCounters({ problems, waiting }) {
  const { daemons } = useLive().state;
  if (waiting) return html`<${Loading} />`;
  return html`<${Empty} icon="chart" title="No counters" problems=${problems}>
    ${
      daemons &&
      "On InfiniBand they take OpenSM's PerfMgr, and on Ethernet switches that are followed over gNMI."
    }
  <//>`;
}

/** @param {{title: string, icon: import("./icon.js").IconName, children: Content}} props For what a scan cannot have. */
export function NoneInCluster({ title, icon, children }) {
  const { source } = useLive().state;
  return html`<${Empty} title=${title} icon=${source === "files" ? "info" : icon}>
    ${source === "files" ? "The file has none. Start unifabric ui without --from to see those of a cluster." : children}
  <//>`;
}
