// The dialog that takes a token, and opens by itself when the service wants one.
import { events, send, token } from "./api.js";
import { byId, inputById } from "./dom.js";
import { formDialog } from "./notices.js";

export function startTokenDialog() {
  const dialog = formDialog("token-dialog", async () => {
    const value = inputById("token").value.trim();
    if (/[^!-~]/.test(value)) throw new Error("A token has only visible ASCII characters.");
    const headers = { Authorization: `Bearer ${value}` };
    if (value) await send({ method: "GET", path: "/v1/maps?limit=1" }, { headers });
    token.set(value);
    location.reload();
  });
  const open = () => dialog.open || dialog.showModal();
  byId("open-token").onclick = open;
  events.addEventListener("unauthorized", open, { once: true });
}
