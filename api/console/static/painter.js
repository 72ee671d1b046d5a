// Draws things of the map frame on a canvas, for one frame.
import { ellipseOf } from "./geometry.js";

const TURN = 2 * Math.PI;
const MOST_LANDMARK_LABELS = 150;
const style = getComputedStyle(document.documentElement);

/** @param {string} name of a colour in base.css */
export const colour = (name) => style.getPropertyValue(`--${name}`).trim();

export class Painter {
  /** Boxes that labels and robots have taken. @type {DOMRect[]} */
  #taken = [];

  /**
   * @param {CanvasRenderingContext2D} pen in CSS pixels
   * @param {import("./camera.js").Camera} camera
   * @param {import("./camera.js").Size} size
   */
  constructor(pen, camera, size) {
    this.pen = pen;
    this.scale = camera.scale;
    this.size = size;
    /** @param {Point} point */
    this.at = (point) => camera.toScreen(point, size);
    pen.font = `600 11.5px ${getComputedStyle(document.body).fontFamily}`;
    pen.lineJoin = "round";
  }

  /** @type {(tone: string, alpha?: number, width?: number) => CanvasRenderingContext2D} */
  begin(tone, alpha = 1, width = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = colour(tone);
    this.pen.globalAlpha = alpha;
    this.pen.lineWidth = width;
    this.pen.beginPath();
    return this.pen;
  }

  /** @param {Floor} floor */
  floor({ picture, landmarks = [] }) {
    if (picture) {
      const corner = this.at(picture.origin), cell = picture.resolution * this.scale;
      const pen = this.begin("wall");
      pen.save();
      pen.translate(corner.x, corner.y);
      pen.rotate(-picture.origin.theta);
      pen.scale(cell, cell);
      pen.imageSmoothingEnabled = cell * devicePixelRatio < 2;
      pen.imageSmoothingQuality = "high";
      pen.drawImage(picture.image, 0, -picture.image.height);
      pen.restore();
    }
    const seen = landmarks.filter((landmark) => this.#shows(landmark));
    const few = seen.length <= MOST_LANDMARK_LABELS;
    this.dots(seen, "text", few ? 4 : 1.5);
    const pen = this.begin("muted");
    for (const landmark of few ? seen : []) {
      const { x, y } = this.at(landmark);
      pen.fillText(`${landmark.id ?? ""}`, x + 7, y + 4);
    }
  }

  /** @param {Point} point */
  #shows(point) {
    const { x, y } = this.at(point);
    return x > -20 && y > -20 && x < this.size.width + 20 && y < this.size.height + 20;
  }

  /** @type {(points: Point[], tone: string, radius: number) => void} */
  dots(points, tone, radius) {
    const pen = this.begin(tone);
    for (const { x, y } of points.map(this.at)) {
      pen.beginPath();
      pen.arc(x, y, radius, 0, TURN);
      pen.fill();
    }
  }

  /** @type {(beams: Beam[], tone: string, alpha: number) => void} */
  rays(beams, tone, alpha) {
    const pen = this.begin(tone, alpha);
    for (const beam of beams) {
      const from = this.at(beam.from), to = this.at(beam.to);
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
    }
    pen.stroke();
  }

  /**
   * A dot with a whisker for its heading; fainter with less weight.
   * @type {(rows: number[][], weights?: number[]) => void}
   */
  samples(rows, weights) {
    const pen = this.begin("samples");
    const alpha = Math.min(0.8, 18 / Math.sqrt(rows.length));
    rows.forEach(([east, north, theta], i) => {
      const { x, y } = this.at({ x: east, y: north });
      pen.globalAlpha = Math.min(1, alpha * (weights ? weights[i] * rows.length : 1));
      pen.fillRect(x - 1, y - 1, 2, 2);
      pen.globalAlpha /= 2;
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + 6 * Math.cos(theta), y - 6 * Math.sin(theta));
      pen.stroke();
    });
  }

  /** @type {(centre: Point, covariance: number[][], strength: number) => void} */
  ellipse(centre, covariance, strength) {
    const { major, minor, angle } = ellipseOf(covariance), { x, y } = this.at(centre);
    const pen = this.begin("accent", 0.1 * strength, 1.5);
    pen.ellipse(x, y, major * this.scale, minor * this.scale, -angle, 0, TURN);
    pen.fill();
    pen.globalAlpha = strength;
    pen.stroke();
  }

  /** @type {(pose: Pose, tone: string, size?: number) => void} */
  robot(pose, tone, size = 10) {
    const { x, y } = this.at(pose), pen = this.begin(tone, 1, 3);
    for (const [reach, turn] of [[1, 0], [0.9, 2.45], [0.3, Math.PI], [0.9, -2.45]])
      pen.lineTo(x + size * reach * Math.cos(pose.theta + turn), y - size * reach * Math.sin(pose.theta + turn));
    pen.closePath();
    this.#taken.push(new DOMRect(x - size, y - size, 2 * size, 2 * size));
    pen.strokeStyle = colour("ground");
    pen.stroke();
    pen.fill();
  }

  /** @type {(centre: Point) => void} */
  ring(centre) {
    const { x, y } = this.at(centre), pen = this.begin("truth", 0.9, 1.5);
    pen.setLineDash([4, 3.85]);
    pen.arc(x, y, 15, 0, TURN);
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * At a corner of the point where it covers no robot and no other label, if there is one.
   * @type {(point: Point, text: string, tone: string) => void}
   */
  label(point, text, tone) {
    const { x, y } = this.at(point);
    const width = this.pen.measureText(text).width + 14;
    const box = [[12, -30], [-12 - width, -30], [12, 10], [-12 - width, 10]]
      .map(([right, down]) => new DOMRect(x + right, y + down, width, 20)).find((each) => this.#isFree(each));
    if (!box) return;
    this.#taken.push(box);
    const pen = this.begin("ground", 0.85);
    pen.roundRect(box.x, box.y, box.width, box.height, 6);
    pen.fill();
    this.begin(tone).fillText(text, box.x + 7, box.y + 14);
  }

  /** @param {DOMRect} box */
  #isFree({ left, right, top, bottom }) {
    return left >= 0 && top >= 0 && right <= this.size.width && bottom <= this.size.height &&
      !this.#taken.some((box) => left < box.right && box.left < right && top < box.bottom && box.top < bottom);
  }

  /** Lines a round number of metres apart, and a bar as long as their gap. */
  grid() {
    const decade = 10 ** Math.floor(Math.log10(60 / this.scale));
    const metres = decade * ([1, 2, 5].find((step) => step * decade * this.scale >= 60) ?? 10);
    const gap = metres * this.scale, origin = this.at({ x: 0, y: 0 });
    const { width, height } = this.size, pen = this.begin("wall", 0.09);
    for (let x = origin.x % gap; x < width; x += gap) pen.fillRect(Math.round(x), 0, 1, height);
    for (let y = origin.y % gap; y < height; y += gap) pen.fillRect(0, Math.round(y), width, 1);
    this.begin("muted").fillRect(14, height - 14, gap, 2);
    pen.fillText(`${Number(metres.toPrecision(1))} m`, 14, height - 20);
  }
}
