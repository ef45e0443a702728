import { html, render } from "./core/libraries.js";
import { follow } from "./core/live.js";
import { Shell } from "./shell/shell.js";

follow();
render(html`<${Shell} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
