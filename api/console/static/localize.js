// The Localize view: a map and a perception in, the posterior drawn.
import { drawBeams, drawHypotheses } from "./answer-overlay.js";
import { hypothesisList, poseSection, readingsSection, verdictSection } from "./answer-panel.js";
import { ask, latestOnly, listAll, newSeed } from "./api.js";
import { curlButton } from "./curl.js";
import { byId, fill, find, inputById, make, press, section } from "./dom.js";
import { fetchFloor } from "./floor.js";
import { degrees, duration, length, whole } from "./format.js";
import { distance, wrapped } from "./geometry.js";
import { MapView } from "./map-view.js";
import { formDialog, isAbort, messageOf } from "./notices.js";
import { beamsOf, parseRequest, seesNothing } from "./perception.js";
import { showSliderValues, simulate } from "./simulator.js";
import { workspace } from "./workspace.js";

const SAMPLES = 1000;

const view = new MapView(byId("localize-stage"));
const panel = byId("answer");
const mapChoice = find("#map-choice", HTMLSelectElement);
const requestText = find("#request-text", HTMLTextAreaElement);
const nextSignal = latestOnly();

/** Where the simulated robot is. @type {Pose | undefined} */
let truth;
/** @type {{answer: Located, beams: Beam[], chosen: number} | undefined} */
let shown;

/** @param {import("./painter.js").Painter} painter */
view.overlay = (painter) => {
  if (shown) {
    const { answer, beams, chosen } = shown;
    if (answer.readings) drawBeams(painter, answer.hypotheses[chosen].pose, beams, answer.readings, chosen === 0);
    painter.samples(answer.samples);
    drawHypotheses(painter, answer, chosen);
  }
  if (truth) painter.ring(truth);
};

/** @type {(request: LocalizeRequest, answer: Located) => void} */
function showAnswer(request, answer) {
  const { pose, hypotheses, readings, diagnostics } = answer;
  const current = (shown = { answer, beams: beamsOf(request.perception), chosen: 0 });
  const list = hypothesisList(hypotheses, (index) => {
    current.chosen = index;
    press(list, index);
    view.camera.moveTo(hypotheses[index].pose);
  });
  press(list, 0);
  fill(panel,
    verdictSection(answer),
    !diagnostics.complete && make("section", "warning", "The search ran out of time. Raise timeout_ms."),
    poseSection(answer, [
      ["From the truth", pose && truth &&
        `${length(distance(pose, truth))}, ${degrees(Math.abs(wrapped(pose.theta - truth.theta)))}`],
      ["Computed in", duration(diagnostics.compute_ms)],
    ]),
    readings && readingsSection(readings),
    make("section", "grow", make("h2", "", `Hypotheses (${hypotheses.length})`), list),
    make("section", "", make("div", "row",
      make("button", { onclick: compareMethods, title: "Compare the sampling methods on this input" }, "Compare"),
      make("button", { onclick: () => view.closeUp(hypotheses[current.chosen]), disabled: !readings }, "Close up"),
      curlButton(request))));
}

function compareMethods() {
  find("#methods-input", HTMLSelectElement).value = "current";
  location.hash = "methods";
}

/**
 * Runs a job in place of any earlier one, and shows its failure.
 * @param {(signal: AbortSignal) => Promise<void>} job
 */
async function run(job) {
  const signal = nextSignal();
  panel.ariaBusy = "true";
  try {
    await job(signal);
  } catch (error) {
    if (isAbort(error)) return;
    shown = undefined;
    fill(panel, section("No answer", make("p", "error", messageOf(error))));
  }
  panel.ariaBusy = "false";
  view.redraw();
}

/** @type {(given: LocalizeRequest, signal: AbortSignal) => Promise<void>} */
async function localize(given, signal) {
  const request = { count: SAMPLES, seed: newSeed(), ...given, map: workspace.map?.id, explain: true };
  workspace.request = request;
  /** @type {Located} */
  const answer = await ask("POST", "/v1/localize", request, signal);
  // Someone may have replaced the map since it was drawn.
  if (answer.map) view.show(await fetchFloor({ id: answer.map, revision: answer.map_revision }, signal));
  showAnswer(request, answer);
}

/** @type {(point: Point | undefined, signal: AbortSignal) => Promise<void>} */
async function localizeSimulated(point, signal) {
  if (!workspace.map) throw new Error("Add a map first.");
  const { pose, perception } = await simulate(workspace.map, point, signal);
  truth = pose;
  if (seesNothing(perception))
    throw new Error("The robot sees nothing from there. Pick open floor, or give it more range.");
  await localize({ perception }, signal);
}

/** @param {MapSummary} map */
function describe({ bounds: { x, y }, width = 0, height = 0, resolution, landmark_count = 0, warnings }) {
  const sides = resolution ? [width * resolution, height * resolution] : [x[1] - x[0], y[1] - y[0]];
  const detail = resolution ? `${length(resolution)} cells` : `${whole(landmark_count)} landmarks`;
  return [`${sides.map((side) => side.toFixed(1)).join(" × ")} m, ${detail}.`, ...warnings].join(" ");
}

/** @type {(map: MapSummary, signal: AbortSignal) => Promise<void>} */
async function openMap(map, signal) {
  const floor = await fetchFloor(map, signal);
  Object.assign(workspace, { map, request: undefined });
  truth = shown = undefined;
  mapChoice.value = map.id;
  sessionStorage.setItem("map", map.id);
  byId("map-facts").textContent = describe(map);
  inputById("clutter").disabled = map.kind !== "grid";
  view.show(floor);
}

/** Asks anew each time, since others store and delete maps too. @param {AbortSignal} [signal] */
async function listMaps(signal) {
  /** @type {MapSummary[]} */
  const maps = await listAll("maps", signal);
  fill(mapChoice, ...maps.map(({ id }) => new Option(id, id, false, id === mapChoice.value)));
  byId("no-maps").hidden = maps.length > 0;
  return maps;
}

/**
 * Opens this map, or else the first, and finds a simulated robot on it.
 * @param {string | null} id
 */
export const chooseMap = (id) => run(async (signal) => {
  const maps = await listMaps(signal);
  const map = maps.find((each) => each.id === id) ?? maps.find((each) => each.kind === "grid") ?? maps.at(0);
  if (!map) return fill(panel, section("Answer", make("p", "hint", "The verdict and the hypotheses appear here.")));
  await openMap(map, signal);
  await localizeSimulated(undefined, signal);
});

/** Throws if the text is no request. @param {string} text */
export async function localizeText(text) {
  const request = parseRequest(text);
  const named = request.map || request.maps || workspace.map?.id;
  const map = (await listMaps()).find(({ id }) => id === named);
  if (!map) throw new Error("The console draws one stored map. Add it, and give its id as `map` or leave that out.");
  location.hash = "localize";
  await run(async (signal) => {
    await openMap(map, signal);
    await localize(request, signal);
  });
}

/** Indented, but with each array of numbers on one line. @param {LocalizeRequest | undefined} request */
const editable = (request) => JSON.stringify(request, null, 2)?.replace(/\n\s*(?=[-\d\]]|null)/g, " ") ?? "";

/** @type {() => View} */
export function startLocalize() {
  const dialog = formDialog("request-dialog", () => localizeText(requestText.value));
  byId("edit-request").onclick = () => {
    requestText.value = editable(workspace.request);
    dialog.showModal();
    requestText.setSelectionRange(0, requestText.value.length, "backward");
    requestText.scrollTop = 0;
  };
  mapChoice.onchange = () => chooseMap(mapChoice.value);
  view.onpick = (point) => run((signal) => localizeSimulated(point, signal));
  byId("random-pose").onclick = () => run((signal) => localizeSimulated(undefined, signal));
  byId("scanner").onchange = () => run((signal) => localizeSimulated(truth, signal));
  byId("scanner").oninput = showSliderValues;
  showSliderValues();
  return { show: () => view.redraw() };
}
