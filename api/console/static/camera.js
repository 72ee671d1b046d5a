// Which part of the map frame a canvas shows. Several canvases may share one camera.
import { boxOf } from "./geometry.js";

const SCALES = { low: 0.01, high: 20000 };
const FILL = 0.92; // of the canvas, when fitting

/** @typedef {{width: number, height: number}} Size in CSS pixels */

/** Fires "change" when it moves. */
export class Camera extends EventTarget {
  centre = { x: 0, y: 0 };
  scale = 1; // pixels a metre
  /**
   * What stays in view as the canvas is resized, until the user moves.
   * @type {ReturnType<typeof boxOf> | null}
   */
  #framed = null;

  /** @type {(points: Point[], leastSpan?: number) => void} */
  frame(points, leastSpan = 2) {
    const { low, high } = boxOf(points);
    this.centre = { x: (low.x + high.x) / 2, y: (low.y + high.y) / 2 };
    this.#framed = { low, high: { x: Math.max(high.x, low.x + leastSpan), y: Math.max(high.y, low.y + leastSpan) } };
    this.dispatchEvent(new Event("change"));
  }

  /** Call before drawing. @param {Size} size */
  adapt({ width, height }) {
    if (!this.#framed) return;
    const { low, high } = this.#framed;
    this.scale = FILL * Math.min(width / (high.x - low.x), height / (high.y - low.y));
  }

  /** @type {(centre: Point) => void} */
  moveTo(centre) {
    this.centre = centre;
    this.#framed = null;
    this.dispatchEvent(new Event("change"));
  }

  /** Drags the map by so many pixels. @type {(right: number, down: number) => void} */
  pan(right, down) {
    this.moveTo({ x: this.centre.x - right / this.scale, y: this.centre.y + down / this.scale });
  }

  /**
   * `anchor` stays where it is on the screen.
   * @type {(factor: number, anchor?: Point) => void}
   */
  zoom(factor, anchor = this.centre) {
    const scale = Math.min(SCALES.high, Math.max(SCALES.low, this.scale * factor));
    const kept = this.scale / scale;
    this.scale = scale;
    this.moveTo({
      x: anchor.x + (this.centre.x - anchor.x) * kept,
      y: anchor.y + (this.centre.y - anchor.y) * kept,
    });
  }

  /**
   * Done here in doubles, as a canvas transform would blur coordinates such as UTM's.
   * @type {(point: Point, size: Size) => Point}
   */
  toScreen({ x, y }, { width, height }) {
    return { x: width / 2 + (x - this.centre.x) * this.scale, y: height / 2 - (y - this.centre.y) * this.scale };
  }

  /** @type {(pixel: Point, size: Size) => Point} */
  toWorld({ x, y }, { width, height }) {
    return { x: this.centre.x + (x - width / 2) / this.scale, y: this.centre.y - (y - height / 2) / this.scale };
  }
}
