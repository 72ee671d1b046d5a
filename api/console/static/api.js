// The one place that talks to the service.

const HISTORY_LENGTH = 40;

/** The latest requests, newest first. @type {(Call & {status: number})[]} */
export const history = [];

/** Fires "unauthorized" at each 401. */
export const events = new EventTarget();

export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("token", value),
};

/**
 * Relative to the page, so that a proxy may serve it under a prefix.
 * @param {string} path
 */
export const urlOf = (path) => new URL(`.${path}`, location.href).href;

/**
 * A repeated path replaces its entry, or polling would push out all else.
 * @param {typeof history[0]} entry
 */
function remember(entry) {
  const others = history.filter((old) => old.method !== entry.method || old.path !== entry.path ||
    kindOf(old) !== kindOf(entry));
  history.splice(0, Infinity, entry, ...others.slice(0, HISTORY_LENGTH - 1));
}

/** Tells apart the sampling methods, which share a path. @param {Call} call */
const kindOf = ({ body }) => (body instanceof Object && "method" in body ? body.method : "");

/** @param {Response} response */
async function refusal(response) {
  if (response.status === 401) events.dispatchEvent(new Event("unauthorized"));
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  const detail = isProblem ? (await response.json()).detail : `The answer was ${response.status}.`;
  return new Error(detail, { cause: response.status });
}

/**
 * Throws the problem's detail, with the status as its cause.
 * @type {(call: Call, options?: RequestInit) => Promise<Response>}
 */
export async function send(call, options = {}) {
  const { method, path, body } = call;
  const isRaw = body instanceof FormData || body instanceof File;
  const response = await fetch(urlOf(path), {
    method,
    headers: token.get() ? { Authorization: `Bearer ${token.get()}` } : {},
    body: isRaw ? body : JSON.stringify(body),
    ...options,
  }).catch((error) => {
    throw error instanceof TypeError ? new Error("The service cannot be reached.") : error;
  });
  remember({ ...call, status: response.status });
  if (!response.ok) throw await refusal(response);
  return response;
}

/** @type {<T>(method: string, path: string, body?: unknown, signal?: AbortSignal) => Promise<T>} */
export const ask = async (method, path, body, signal) =>
  (await send({ method, path, body }, { signal })).json();

/**
 * Every page of a listing.
 * @type {<T>(shelf: "maps" | "beliefs", signal?: AbortSignal) => Promise<T[]>}
 */
export async function listAll(shelf, signal) {
  /** @type {never[]} */
  const items = [];
  let after = "";
  do {
    /** @type {Record<typeof shelf, never[]> & {next: string | null}} */
    const page = await ask("GET", `/v1/${shelf}?limit=1000${after}`, undefined, signal);
    items.push(...page[shelf]);
    after = page.next ? `&after=${page.next}` : "";
  } while (after);
  return items;
}

/** Gives a function whose every call aborts the signal that it gave before. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** Chosen here, so that a copied request gives the same answer. */
export const newSeed = () => Math.floor(Math.random() * 1e6);
