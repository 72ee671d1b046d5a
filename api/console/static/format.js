// Numbers as people read them.

export const DEGREE = Math.PI / 180;

/** Never rounds doubt away to 100%, nor a chance to 0%. @param {number} share */
export function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en");

/** @param {number} value */
export const length = (value) =>
  value < 1 ? `${(100 * value).toFixed(1)} cm` : `${value.toFixed(2)} m`;

/** @param {number} radians */
export const degrees = (radians) => `${(radians / DEGREE).toFixed(1)}°`;

/** @param {Point} point */
export const position = ({ x, y }) => `${x.toFixed(2)}, ${y.toFixed(2)} m`;

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${ms.toFixed(ms < 100 ? 1 : 0)} ms`;
  if (ms < 120e3) return `${(ms / 1e3).toFixed(1)} s`;
  return ms < 7200e3 ? `${whole(ms / 60e3)} min` : `${whole(ms / 3600e3)} h`;
}
