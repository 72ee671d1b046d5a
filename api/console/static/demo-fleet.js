// Simulated robots that wander a map and report to the service as real ones would.
import { ask, send } from "./api.js";
import { place } from "./geometry.js";
import { beamsOf, seesNothing } from "./perception.js";
import { workspace } from "./workspace.js";

// One robot for each. The short-sighted ones are often unsure.
const RANGES = [1.5, 2.5, 4, 12, 12, 12];
const TICK_MS = 400;
const STRIDE = 0.25; // metres a tick

/**
 * @typedef {object} Robot
 * @property {string} id
 * @property {string} map
 * @property {number} range
 * @property {number} turn what it does at an obstacle
 * @property {Pose} [pose] without one, it is put anywhere
 * @property {Pose} [delta] its next move
 */

/** @type {Robot[]} */
let robots = [];

/**
 * Straight on while the way is clear, and otherwise round.
 * @type {(robot: Robot, perception: Perception) => Pose}
 */
function nextMove({ turn }, perception) {
  const blocked = beamsOf(perception).some(({ to }) => to.x > 0 && to.x < 0.9 && Math.abs(to.y) < 0.35);
  return blocked ? { x: 0, y: 0, theta: turn } : { x: STRIDE, y: 0, theta: perception.scan ? 0 : turn / 4 };
}

/** @param {Robot} robot */
async function step(robot) {
  const { id, map, pose: before, delta = { x: 0, y: 0, theta: 0 } } = robot;
  const moved = before && { ...place(before, delta), theta: before.theta + delta.theta };
  /** @type {Simulated} */
  const { pose, perception } =
    await ask("POST", "/v1/simulate", { map, pose: moved, scanner: { beams: 180, range_max: robot.range } });
  await ask("POST", `/v1/beliefs/${id}/updates`, { delta, perception: seesNothing(perception) ? null : perception });
  robot.delta = nextMove(robot, perception);
  if (robot.pose === before) robot.pose = pose; // or it has been kidnapped meanwhile
}

function stop() {
  const leaving = robots;
  robots = [];
  demoFleet.onchange(false);
  return remove(leaving);
}

/** `keepalive` lets this outlive the page. @param {Robot[]} fleet */
const remove = (fleet) => Promise.allSettled(fleet.map(({ id }) =>
  send({ method: "DELETE", path: `/v1/beliefs/${id}` }, { keepalive: true })));

/** @param {string} map */
async function drive(map) {
  // A tag of this run's own keeps it off any other robot's belief.
  const tag = Math.random().toString(36).slice(2, 6);
  const fleet = (robots = RANGES.map((range, i) =>
    ({ id: `demo-${tag}-${i + 1}`, map, range, turn: i % 2 ? 0.4 : -0.4 })));
  demoFleet.onchange(true);
  try {
    for (const { id } of fleet) await ask("PUT", `/v1/beliefs/${id}`, { map, initial: { region: {} } });
    while (robots === fleet) {
      const pause = new Promise((wake) => setTimeout(wake, TICK_MS));
      await Promise.all([...fleet.map(step), pause]);
    }
  } catch (error) {
    if (robots === fleet) throw error;
  } finally {
    await (robots === fleet ? stop() : remove(fleet));
  }
}

export const demoFleet = {
  /** @type {(running: boolean) => void} */
  onchange: () => {},

  async toggle() {
    if (robots.length) await stop();
    else if (workspace.map) await drive(workspace.map.id);
    else throw new Error("The robots need a map. Add one in Localize.");
  },

  /** @param {string} id */
  truthOf: (id) => robots.find((robot) => robot.id === id)?.pose,

  /** Moves a robot without telling its belief. @param {string} id */
  kidnap(id) {
    for (const robot of robots) if (robot.id === id) robot.pose = undefined;
  },
};

addEventListener("pagehide", stop);
