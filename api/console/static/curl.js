// Requests as shell commands.
import { history, token, urlOf } from "./api.js";
import { byId, fill, find, make, press, snippet } from "./dom.js";

// Linux refuses an argument of 128 KiB, and a character may take three bytes.
const LONGEST_ARGUMENT = 40000;

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {unknown} body */
function bodyWords(body) {
  if (body === undefined) return [];
  if (body instanceof File) return ["--data-binary", quoted(`@./${body.name}`)];
  if (body instanceof FormData) {
    return [...body].flatMap(([part, file]) =>
      ["-F", quoted(`${part}=@"./${/** @type {File} */ (file).name.replace(/["\\]/g, "\\$&")}"`)]);
  }
  const json = JSON.stringify(body);
  return ["-d", json.length < LONGEST_ARGUMENT ? quoted(json) : `@- <<'JSON'\n${json}\nJSON`];
}

/**
 * Names the token's variable rather than the token, so it is safe to pass on.
 * @param {Call} call
 */
export const curlLine = ({ method, path, body }) => [
  "curl",
  ...(method === "GET" ? [] : ["-X", method]),
  ...(token.get() ? ["-H", '"Authorization: Bearer $RELOCD_TOKEN"'] : []),
  ...(path.includes(".png") ? ["-o", "image.png"] : []),
  quoted(urlOf(path)),
  ...bodyWords(body),
].join(" ");

/** @type {(method: string, path: string) => HTMLElement} */
export const endpoint = (method, path) => make("span", `endpoint ${method.toLowerCase()}`,
  make("b", "", method.toUpperCase()), make("code", "", path));

/**
 * Opens the list of requests, at the latest one or the one with this body.
 * @param {unknown} [body]
 */
export function showRequests(body) {
  const calls = [...history];
  const list = byId("request-list");
  /** @param {number} index */
  const choose = (index) => {
    press(list, index);
    fill(byId("request-curl"), calls[index] && snippet(curlLine(calls[index])));
  };
  fill(list, ...calls.map((call, index) => make("button", { onclick: () => choose(index) },
    endpoint(call.method, call.path),
    make("span", `badge ${call.status < 400 ? "localized" : "lost"}`, `${call.status}`))));
  choose(Math.max(0, calls.findIndex((call) => body && call.body === body)));
  find("#requests-dialog", HTMLDialogElement).showModal();
}

/** @param {unknown} body of a request that has been sent */
export const curlButton = (body) => make("button", { onclick: () => showRequests(body) }, "As curl");
