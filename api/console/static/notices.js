// Telling the user what went wrong.
import { byId, find } from "./dom.js";

const TOAST_MS = 9000;
let timer = 0;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Whether a request was dropped for a newer one. @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** Shows an error for a while, over the page. @param {unknown} error */
export function toast(error) {
  if (isAbort(error)) return;
  const box = byId("toast");
  box.textContent = messageOf(error);
  box.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (box.hidden = true), TOAST_MS);
}

/**
 * A dialog that stays open, with the reason, if `submit` throws.
 * @param {string} id
 * @param {() => Promise<unknown>} submit
 */
export function formDialog(id, submit) {
  const dialog = find(`#${id}`, HTMLDialogElement);
  const complaint = find(".error", HTMLElement, dialog);
  const button = find(".primary", HTMLButtonElement, dialog);
  dialog.addEventListener("close", () => (complaint.textContent = ""));
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    button.disabled = true;
    submit()
      .then(() => dialog.close(), (error) => (complaint.textContent = messageOf(error)))
      .finally(() => (button.disabled = false));
  });
  return dialog;
}
