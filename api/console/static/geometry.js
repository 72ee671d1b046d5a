// Poses and covariances in the plane.

const CHI_SQUARED_95 = 5.991; // with two degrees of freedom

/**
 * A point of the pose's frame, in the frame that holds the pose.
 * @type {(pose: Pose, point: Point) => Point}
 */
export function place({ x, y, theta }, point) {
  const cos = Math.cos(theta), sin = Math.sin(theta);
  return { x: x + cos * point.x - sin * point.y, y: y + sin * point.x + cos * point.y };
}

/** @type {(range: number, angle: number) => Point} */
export const polar = (range, angle) => ({ x: range * Math.cos(angle), y: range * Math.sin(angle) });

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {number} angle */
export const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/**
 * The half axes and direction of the ellipse that holds 95% of positions.
 * @param {number[][]} covariance
 */
export function ellipseOf([[xx, xy], [, yy]]) {
  const middle = (xx + yy) / 2, gap = Math.hypot((xx - yy) / 2, xy);
  return {
    major: Math.sqrt(CHI_SQUARED_95 * (middle + gap)),
    minor: Math.sqrt(CHI_SQUARED_95 * Math.max(0, middle - gap)),
    angle: Math.atan2(2 * xy, xx - yy) / 2,
  };
}

/** @param {Point[]} points */
export function boxOf(points) {
  const low = { x: Infinity, y: Infinity }, high = { x: -Infinity, y: -Infinity };
  for (const { x, y } of points) {
    [low.x, low.y] = [Math.min(low.x, x), Math.min(low.y, y)];
    [high.x, high.y] = [Math.max(high.x, x), Math.max(high.y, y)];
  }
  return { low, high };
}
