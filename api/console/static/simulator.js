// The sliders of the simulated robot, and its perception.
import { ask, newSeed } from "./api.js";
import { byId, find, inputById } from "./dom.js";
import { DEGREE } from "./format.js";
import { addClutter } from "./perception.js";

const MOST_SIGHTINGS = 12;

/** @param {string} id */
const slider = (id) => inputById(id).valueAsNumber;

export function showSliderValues() {
  for (const label of byId("scanner").children) {
    const input = find("input", HTMLInputElement, label);
    find("output", HTMLOutputElement, label).value = `${input.value}${input.dataset.unit}`;
  }
}

/**
 * At a random pose, without `point`.
 * @type {(map: MapSummary, point: Point | undefined, signal: AbortSignal) => Promise<Simulated>}
 */
export async function simulate(map, point, signal) {
  /** @type {Simulated} */
  const simulated = await ask("POST", "/v1/simulate", {
    map: map.id,
    pose: point && { x: point.x, y: point.y, theta: slider("heading") * DEGREE },
    scanner: {
      beams: map.kind === "grid" ? 2 * slider("sweep") : MOST_SIGHTINGS,
      sweep: slider("sweep") * DEGREE,
      range_max: slider("reach"),
    },
    seed: newSeed(),
  }, signal);
  const { pose, perception } = simulated;
  if (perception.scan) addClutter(perception.scan, slider("clutter") / 100);
  inputById("heading").valueAsNumber = Math.round(pose.theta / DEGREE);
  showSliderValues();
  return simulated;
}
