// The parts of a side panel that a localize answer and a belief have in common.
import { facts, make, section } from "./dom.js";
import { degrees, length, percent, position, whole } from "./format.js";
import { ellipseOf } from "./geometry.js";

const MEANINGS = {
  localized: "One place fits. A fleet can act on this pose.",
  ambiguous: "No one place is sure enough. Move the robot and look again.",
  lost: "No place on this map fits what the robot sees.",
};

export const READINGS = {
  explained: "Explained by the map",
  blocked: "Blocked short of a wall",
  through_wall: "Through a wall",
  unmapped: "In unmapped space",
  no_return: "No return",
};

/** @type {<T extends HTMLElement>(element: T, tone: string) => T} */
function toned(element, tone) {
  element.style.setProperty("--tone", `var(--${tone})`);
  return element;
}

/** @param {[tone: string, share: number][]} parts */
const bar = (parts) => make("div", "bar", ...parts.map(([tone, share]) => {
  const part = toned(make("i", ""), tone);
  part.style.width = `${100 * share}%`;
  return share > 0 && part;
}));

/** @type {(answer: Answer, title?: string) => HTMLElement} */
export const verdictSection = ({ status, probability, off_map_probability }, title) =>
  make("section", `verdict ${status}`,
    title && make("h3", "", title),
    make("div", "row", make("strong", "", status),
      make("span", "", percent(status === "lost" ? off_map_probability : probability))),
    make("p", "hint", MEANINGS[status]));

/** @type {(answer: Answer, more: Parameters<typeof facts>[0]) => HTMLElement} */
export const poseSection = ({ pose, covariance, fit, off_map_probability }, more) =>
  section("Best pose", facts([
    ["Position", pose && position(pose)],
    ["Heading", pose && degrees(pose.theta)],
    ["Spread (95%)", covariance &&
      `${length(ellipseOf(covariance).major)}, ${degrees(1.96 * Math.sqrt(covariance[2][2]))}`],
    ["Fit", `${whole(100 * fit)}%`],
    ["Off the map", percent(off_map_probability)],
    ...more,
  ]));

/** @type {(hypotheses: Hypothesis[], choose: (index: number) => void) => HTMLElement} */
export const hypothesisList = (hypotheses, choose) =>
  make("div", "list", ...hypotheses.map(({ pose, probability }, index) =>
    make("button", { onclick: () => choose(index) },
      make("span", "", `${position(pose)} · ${degrees(pose.theta)}`),
      make("b", "", percent(probability)),
      bar([["accent", probability]]))));

/** Also the key to the scan's colours. @param {string[]} readings */
export function readingsSection(readings) {
  const kinds = Object.entries(READINGS).map(([kind, name]) =>
    ({ kind, name, count: readings.filter((reading) => reading === kind).length }));
  return section("Readings at the best pose",
    bar(kinds.map(({ kind, count }) => [kind, count / readings.length])),
    facts(kinds.map(({ kind, name, count }) =>
      [toned(make("span", "key", name), kind), count > 0 && whole(count)])));
}
