// The Fleet view: every belief, live, with those that need help first.
import { drawHypotheses } from "./answer-overlay.js";
import { poseSection, verdictSection } from "./answer-panel.js";
import { ask, latestOnly, listAll } from "./api.js";
import { demoFleet } from "./demo-fleet.js";
import { byId, facts, fill, inputById, make, section } from "./dom.js";
import { fetchFloor } from "./floor.js";
import { duration, percent, whole } from "./format.js";
import { distance } from "./geometry.js";
import { MapView } from "./map-view.js";
import { isAbort, messageOf } from "./notices.js";

const POLL_MS = 500;
const MOST_ROWS = 200;
const PARTICLES = 1500;
const PICK_PIXELS = 24;
const FOLLOWED_METRES = 4;
const URGENCY = ["lost", "ambiguous", "localized"];

const view = new MapView(byId("fleet-stage"));
const nextSignal = latestOnly();
const details = make("div", "");
const kidnapButton = make("button", { onclick: () => demoFleet.kidnap(openId) }, "Kidnap");
const followButton = make("button", { onclick: toggleFollowing }, "Follow");
const actions = make("section", { hidden: true }, make("div", "row", followButton, kidnapButton));

/**
 * Kept between polls, so that focus and clicks survive them.
 * @type {Map<string, HTMLElement>}
 */
let rows = new Map();
/** Those on the map that is shown. @type {Belief[]} */
let drawn = [];
let openId = "";
let following = false;

/** @param {string | null | undefined} time */
const age = (time) => (time ? `${duration(Math.max(0, Date.now() - Date.parse(time)))} ago` : "never");

/** @param {string} id */
function openRobot(id) {
  openId = id;
  watch();
}

function toggleFollowing() {
  following = !following;
  followButton.textContent = following ? "Stop following" : "Follow";
  if (following) watch();
  else view.fit();
}

/** @param {Belief} belief */
function rowOf({ id, status, map, probability }) {
  const row = rows.get(id) ?? make("button", { onclick: () => openRobot(id) });
  row.ariaPressed = `${id === openId}`;
  fill(row, make("b", "", id), make("span", `badge ${status}`, status),
    make("span", "hint", map), make("span", "hint", percent(probability)));
  return row;
}

/** @param {Belief[]} beliefs */
function showList(beliefs) {
  fill(byId("fleet-counts"), ...URGENCY.map((status) => make("div", status,
    make("b", "", whole(beliefs.filter((belief) => belief.status === status).length)), status)));
  const wanted = inputById("fleet-filter").value.trim().toLowerCase();
  const matches = beliefs.filter(({ id, map }) => `${id} ${map}`.toLowerCase().includes(wanted));
  rows = new Map(matches.slice(0, MOST_ROWS).map((belief) => [belief.id, rowOf(belief)]));
  const list = byId("robots"), focused = document.activeElement, order = [...rows.values()];
  if (order.length !== list.children.length || order.some((row, i) => row !== list.children[i])) {
    fill(list, ...order);
    order.find((row) => row === focused)?.focus({ preventScroll: true });
  }
  byId("robots-note").textContent =
    rows.size < beliefs.length ? `Showing ${rows.size} of ${whole(beliefs.length)}.` : "";
  byId("no-robots").hidden = beliefs.length > 0;
}

/** @param {Belief | undefined} belief */
function showDetails(belief) {
  actions.hidden = !belief;
  kidnapButton.hidden = !demoFleet.truthOf(openId);
  if (!belief) return fill(details, section("Robot", make("p", "hint", "Open a robot to see its particles.")));
  fill(details, verdictSection(belief, belief.id), poseSection(belief, []), section("Filter", facts([
    ["Particles", whole(belief.particle_count)],
    ["Effective", whole(belief.effective_sample_size)],
    ["Updated", age(belief.updated_at)],
    ["Perceived", age(belief.perceived_at)],
    ["Version", whole(belief.version)],
  ])));
}

/**
 * Shows the open robot's map.
 * @type {(beliefs: Belief[], opened: Belief, signal: AbortSignal) => Promise<void>}
 */
async function showMap(beliefs, opened, signal) {
  const floor = await fetchFloor({ id: `${opened.map}`, revision: opened.map_revision }, signal);
  /** @type {{samples: number[][]}} */
  const { samples } = await ask("POST", `/v1/beliefs/${opened.id}/sample`, { count: PARTICLES, seed: 1 }, signal);
  const truth = demoFleet.truthOf(opened.id);
  drawn = beliefs.filter(({ map }) => map === opened.map);
  view.overlay = (painter) => {
    painter.samples(samples);
    for (const { pose, status } of drawn) if (pose) painter.robot(pose, status, 9);
    drawHypotheses(painter, opened);
    for (const { id, pose } of drawn.slice(0, MOST_ROWS))
      if (pose) painter.label(pose, id, id === opened.id ? "text" : "muted");
    if (truth) painter.ring(truth);
  };
  view.show(floor);
  if (following) view.closeUp(opened, FOLLOWED_METRES);
  view.redraw();
}

/** @param {AbortSignal} signal */
async function refresh(signal) {
  /** @type {Belief[]} */
  const beliefs = await listAll("beliefs", signal);
  beliefs.sort((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status));
  const opened = beliefs.find(({ id }) => id === openId) ?? beliefs.at(0);
  openId = opened?.id ?? "";
  showList(beliefs);
  showDetails(opened);
  if (opened) await showMap(beliefs, opened, signal);
}

/** Polls until the next call, or until the view is left. */
async function watch() {
  const signal = nextSignal(), pulse = byId("fleet-pulse");
  while (!signal.aborted) {
    const began = performance.now();
    try {
      if (!document.hidden) await refresh(signal);
      Object.assign(pulse, { className: "pulse key localized", textContent: "live" });
    } catch (error) {
      if (isAbort(error)) return;
      Object.assign(pulse, { className: "pulse key lost", textContent: "stale" });
      byId("robots-note").textContent = messageOf(error);
    }
    // A large fleet or a busy service is asked less often.
    await new Promise((wake) => setTimeout(wake, Math.max(POLL_MS, 4 * (performance.now() - began))));
  }
}

/** @type {() => View} */
export function startFleet() {
  fill(byId("robot"), details, actions);
  view.onpick = (point) => {
    const near = drawn.find(({ pose }) => pose && distance(pose, point) * view.camera.scale < PICK_PIXELS);
    if (near) openRobot(near.id);
  };
  inputById("fleet-filter").oninput = watch;
  demoFleet.onchange = (running) =>
    (byId("demo-fleet").textContent = running ? "Stop and delete the demo fleet" : "Start a demo fleet");
  byId("demo-fleet").onclick = byId("first-demo-fleet").onclick = () => demoFleet.toggle();
  return { show: watch, hide: nextSignal };
}
