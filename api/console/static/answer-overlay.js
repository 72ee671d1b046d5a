// An answer, drawn on the map.
import { READINGS } from "./answer-panel.js";
import { percent } from "./format.js";
import { place } from "./geometry.js";

const LEAST_LABELLED = 0.01;
const MOST_RAYS = 1000;
const FEW_BEAMS = 50; // fewer are drawn bolder

/** @typedef {import("./painter.js").Painter} Painter */

/**
 * Lays the beams out from a pose. `readings` judge them at the best pose only, so elsewhere they
 * serve just to leave out those without a return.
 * @type {(painter: Painter, pose: Pose, beams: Beam[], readings: string[], isBest: boolean) => void}
 */
export function drawBeams(painter, pose, beams, readings, isBest) {
  const stride = Math.ceil(beams.length / MOST_RAYS), areFew = beams.length < FEW_BEAMS;
  for (const kind of Object.keys(READINGS).filter((name) => name !== "no_return")) {
    const placed = beams.filter((_, i) => readings[i] === kind)
      .map(({ from, to }) => ({ from: place(pose, from), to: place(pose, to) }));
    const tone = isBest ? kind : "text", isOdd = isBest && kind !== "explained";
    painter.rays(placed.filter((_, i) => i % stride === 0), tone, isOdd || areFew ? 0.4 : 0.13);
    painter.dots(placed.map(({ to }) => to), tone, areFew ? 3 : 1.9);
  }
}

/** @type {(painter: Painter, answer: Answer, chosen?: number) => void} */
export function drawHypotheses(painter, { hypotheses, status }, chosen = 0) {
  const shown = hypotheses.filter(({ probability }, i) => i === chosen || probability >= LEAST_LABELLED);
  /** @param {Hypothesis} hypothesis */
  const toneOf = (hypothesis) => (hypothesis === hypotheses[chosen] ? status : "accent");
  for (const each of hypotheses) painter.ellipse(each.pose, each.covariance, shown.includes(each) ? 0.9 : 0.35);
  for (const { pose } of shown) painter.robot(pose, "accent", 8);
  if (hypotheses.length) painter.robot(hypotheses[chosen].pose, "text", 10);
  for (const each of shown) painter.label(each.pose, percent(each.probability), toneOf(each));
}
