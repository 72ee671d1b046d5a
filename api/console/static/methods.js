// The Methods view: every sampler on one input, side by side.
import { ask, latestOnly, newSeed } from "./api.js";
import { Camera } from "./camera.js";
import { curlButton } from "./curl.js";
import { byId, facts, fill, find, inputById, make } from "./dom.js";
import { fetchFloor, landmarkFloor } from "./floor.js";
import { duration, whole } from "./format.js";
import { MapView } from "./map-view.js";
import { isAbort, messageOf } from "./notices.js";
import { workspace } from "./workspace.js";

const TIMEOUT_MS = 3000;
const METHODS = {
  exact: "Exact",
  rejection: "Rejection",
  importance: "Importance",
  metropolis: "Metropolis",
  metropolis_hastings: "Metropolis–Hastings",
  metropolis_within_gibbs: "Metropolis within Gibbs",
  gibbs_rejection: "Gibbs by rejection",
  gibbs_grid: "Gibbs on a grid",
};
const CROSS = [{ x: 10, y: 7.5 }, { x: 7.5, y: 10 }, { x: 10, y: 10 }, { x: 12.5, y: 10 }, { x: 10, y: 12.5 }];

const camera = new Camera();
const inputChoice = find("#methods-input", HTMLSelectElement);
const nextSignal = latestOnly();

/** @type {(answer: Sampled) => [tone: string, text: string]} */
function judge({ diagnostics }) {
  if (!diagnostics.complete) return ["ambiguous", "cut off"];
  if (diagnostics.converged === false) return ["ambiguous", "not mixed"];
  if (diagnostics.warnings.length) return ["ambiguous", "doubtful"];
  return ["localized", diagnostics.converged ? "mixed" : "done"];
}

/**
 * The corners of a box around all but a few strays.
 * @param {number[][]} samples
 */
function bulkOf(samples) {
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(samples, (row) => row[axis]).sort());
  const strays = Math.floor(samples.length / 400);
  return [strays, samples.length - 1 - strays].map((i) => ({ x: xs[i], y: ys[i] }));
}

class Card {
  badge = make("span", "badge");
  curl = make("span", "");
  footer = make("footer", "");
  stage = make("div", "stage");
  view = new MapView(this.stage, camera);

  /**
   * @param {string} method
   * @param {string} title
   */
  constructor(method, title) {
    this.method = method;
    this.element = make("article", "card",
      make("header", "row", make("h3", "", title), this.badge, this.curl), this.stage, this.footer);
  }

  /** @type {(tone: string, text: string, ...details: import("./dom.js").Child[]) => void} */
  say(tone, text, ...details) {
    Object.assign(this.badge, { className: `badge ${tone}`, textContent: text });
    fill(this.footer, ...details);
    this.view.redraw();
  }

  /** @param {Floor} floor */
  reset(floor) {
    this.view.overlay = () => {};
    this.view.show(floor);
    fill(this.curl);
    this.say("", "waiting");
  }

  /**
   * Gives the samples; none if the method refuses.
   * @type {(input: object, signal: AbortSignal) => Promise<number[][]>}
   */
  async draw(input, signal) {
    const request = { ...input, method: this.method };
    this.say("", "drawing…");
    try {
      /** @type {Sampled} */
      const answer = await ask("POST", "/v1/sample", request, signal);
      const { compute_ms, effective_sample_size, acceptance_rate, r_hat, warnings } = answer.diagnostics;
      this.view.overlay = (painter) => painter.samples(answer.samples, answer.weights);
      this.say(...judge(answer), facts([
        ["Time", duration(compute_ms)],
        ["Effective samples", whole(effective_sample_size)],
        ["Accepted", `${Number((100 * acceptance_rate).toPrecision(2))}%`],
        ["R-hat", r_hat?.toFixed(3)],
      ]), ...warnings.map((warning) => make("p", "warning", warning)));
      return answer.samples;
    } catch (error) {
      if (isAbort(error)) throw error;
      this.say("lost", "refused", make("p", "hint", messageOf(error)));
      return [];
    } finally {
      if (!signal.aborted) fill(this.curl, curlButton(request));
    }
  }
}

/** @param {AbortSignal} signal */
async function chosenInput(signal) {
  const { map, request } = workspace;
  inputChoice.options[1].disabled = !request;
  if (inputChoice.value === "current" && map && request) {
    const { perception, region, model } = request;
    return { floor: await fetchFloor(map, signal), input: { map: map.id, perception, region, model } };
  }
  inputChoice.value = "cross";
  const perception = { points: [[2, 0], [4.5, -2.5]] };
  return {
    floor: landmarkFloor(CROSS),
    input: { map: { landmarks: CROSS }, perception, model: { sigma: 0.25, outlier: 0 } },
  };
}

/** One after another, so that their times compare. @param {Card[]} cards */
async function compare(cards) {
  const signal = nextSignal();
  const { floor, input } = await chosenInput(signal);
  const settings = { count: inputById("methods-count").valueAsNumber, seed: newSeed(), timeout_ms: TIMEOUT_MS };
  for (const card of cards) card.reset(floor);
  for (const card of cards) {
    const samples = await card.draw({ ...input, ...settings }, signal);
    if (card.method === "exact" && samples.length) camera.frame(bulkOf(samples), 0.1);
  }
}

/** @type {() => View} */
export function startMethods() {
  const cards = Object.entries(METHODS).map(([method, title]) => new Card(method, title));
  fill(byId("method-cards"), ...cards.map((card) => card.element));
  inputChoice.onchange = () => compare(cards);
  byId("comparison").onsubmit = (event) => {
    event.preventDefault();
    return compare(cards);
  };
  return { show: () => compare(cards), hide: nextSignal };
}
