// Perceptions: reading pasted ones, cluttering simulated ones, and finding their beams.
import { place, polar } from "./geometry.js";
import { messageOf } from "./notices.js";

const ORIGIN = { x: 0, y: 0, theta: 0 };
const STRING_OR_NON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\b(?:NaN|Infinity)\b/g;

/**
 * JSON, with the bare NaN and Infinity that Python writes and the service takes.
 * @param {string} text
 */
function parseJson(text) {
  try {
    return JSON.parse(text.trim().replace(STRING_OR_NON_NUMBER, (word) => (word[0] === '"' ? word : "null")));
  } catch (error) {
    throw new Error(`That is not JSON: ${messageOf(error)}`, { cause: error });
  }
}

/** Returns the `msg` of a rosbridge envelope, or else `value`. @type {(value: any) => any} */
const unwrapMessage = (value) => value?.msg ?? value;

/**
 * A request, from a LaserScan, a perception, an answer of simulate, or a whole request. The service
 * checks the rest.
 * @type {(text: string) => LocalizeRequest}
 */
export function parseRequest(text) {
  const value = unwrapMessage(parseJson(text));
  if (value?.ranges) return { perception: { scan: value } };
  if (value?.scan || value?.scans || value?.points || value?.observations) return { perception: value };
  if (value?.perception) return value.diagnostics ? { perception: value.perception } : value;
  throw new Error("Found no perception. Give a LaserScan with `ranges`, or an object with `scan`, " +
    "`scans`, `points`, `observations` or `perception`.");
}

/** @type {(scan: Scan) => Beam[]} */
function scanBeams({ angle_min, angle_max = angle_min, angle_increment, ranges, mount }) {
  const step = angle_increment || (angle_max - angle_min) / Math.max(1, ranges.length - 1);
  const from = { x: mount?.x ?? 0, y: mount?.y ?? 0, theta: mount?.theta ?? 0 };
  const side = mount?.upside_down ? -1 : 1;
  return ranges.map((range, i) => ({ from, to: place(from, polar(range ?? 0, side * (angle_min + i * step))) }));
}

/**
 * In the robot's frame, one for each of an answer's `readings`.
 * @type {(perception: Perception) => Beam[]}
 */
export function beamsOf({ scan, scans, points, observations }) {
  const ends = points?.map((point) => (Array.isArray(point) ? { x: point[0], y: point[1] } : point)) ??
    observations?.map(({ range, bearing }) => polar(range, bearing));
  return ends?.map((to) => ({ from: ORIGIN, to })) ??
    (scan ? [scan] : scans ?? []).map(unwrapMessage).flatMap(scanBeams);
}

/**
 * Puts three round things, which the map lacks, in the way of a share of the beams.
 * @type {(scan: Scan, share: number) => void}
 */
export function addClutter({ ranges }, share) {
  const width = Math.round((share * ranges.length) / 3), third = Math.floor(ranges.length / 3);
  for (let thing = 0; thing < 3; thing++) {
    const start = thing * third + Math.floor(Math.random() * (third - width));
    const nearest = Math.min(5, ...ranges.slice(start, start + width).map((range) => range ?? Infinity));
    for (let i = 0; i < width; i++) {
      const bulge = 0.06 * Math.sin((Math.PI * i) / width);
      if (ranges[start + i] !== null) ranges[start + i] = Number((nearest * (0.65 - bulge)).toFixed(3));
    }
  }
}

/** @param {Perception} perception */
export const seesNothing = ({ scan, observations }) =>
  observations?.length === 0 || scan?.ranges.every((range) => !range);
