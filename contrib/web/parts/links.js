// Links to the pages of hosts, switches, ports and groups.
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";

/**
 * @param {import("../core/model.js").Model} model
 * @param {End} end
 * @param {string} [port]
 * @returns {string | undefined} None for a device that has no page.
 */
export function deviceHref(model, end, port) {
  const found = model.find(end);
  const rest = port ? [port] : [];
  if (found.switch) return href(["switches", found.switch.id, ...rest]);
  return found.host && href(["hosts", found.host.name, ...rest]);
}

/** @param {{url?: string, children: Content}} props */
function MaybeLink({ url, children }) {
  return url
    ? html`<a class="name" href=${url}>${children}</a>`
    : html`<span class="name">${children}</span>`;
}

/** @param {{end?: End}} props */
export function DeviceLink({ end }) {
  const { model } = useLive();
  return end && html`<${MaybeLink} url=${deviceHref(model, end)}>${end.device ?? end.id}<//>`;
}

/** @param {{end?: End}} props */
export function PortLink({ end }) {
  const { model } = useLive();
  return end?.port && html`<${MaybeLink} url=${deviceHref(model, end, end.port)}>${end.port}<//>`;
}

/**
 * The device, and its port if the end has one.
 * @param {{end?: End}} props
 */
export function EndLink({ end }) {
  return (
    end &&
    html`<span class="end">
      <${DeviceLink} end=${end} />${end.port && html`<span class="muted"> / </span>`}
      <${PortLink} end=${end} />
    </span>`
  );
}

/** @param {{name?: string}} props */
export function GroupLink({ name }) {
  return name && html`<a class="mono" href=${href(["groups", name])}>${name}</a>`;
}

/** @param {{end?: End, children: Content}} props Text that leads to the page of a port or device. */
export function PlaceText({ end, children }) {
  const { model } = useLive();
  return html`<${MaybeLink} url=${end && deviceHref(model, end, end.port)}>${children}<//>`;
}
