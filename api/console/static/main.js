// Starts the views, and shows the one that the address names.
import { showRequests } from "./curl.js";
import { byId, find } from "./dom.js";
import { startFleet } from "./fleet.js";
import { chooseMap, startLocalize } from "./localize.js";
import { startMethods } from "./methods.js";
import { toast } from "./notices.js";
import { startReference } from "./reference.js";
import { startTokenDialog } from "./token.js";
import { startUploads } from "./upload.js";

const views = new Map([
  ["localize", startLocalize()],
  ["methods", startMethods()],
  ["fleet", startFleet()],
  ["reference", startReference()],
]);

function route() {
  const named = location.hash.slice(1), current = views.has(named) ? named : "localize";
  for (const [name, view] of views) {
    byId(name).hidden = name !== current;
    find(`nav [href="#${name}"]`, HTMLElement).ariaCurrent = `${name === current}`;
    if (name === current) view.show();
    else view.hide?.();
  }
}

// Whatever an event's handler fails at ends here.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason);
});
addEventListener("hashchange", route);
for (const button of document.querySelectorAll("[data-close]"))
  button.addEventListener("click", () => button.closest("dialog")?.close());
byId("open-requests").onclick = () => showRequests();
startTokenDialog();
startUploads();
route();
chooseMap(sessionStorage.getItem("map"));
