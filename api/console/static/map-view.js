// A canvas that shows a floor, and pans and zooms by mouse, touch and keyboard.
import { Camera } from "./camera.js";
import { make } from "./dom.js";
import { position } from "./format.js";
import { distance, ellipseOf } from "./geometry.js";
import { Painter } from "./painter.js";

const ZOOM_STEP = 1.5;
const PAN_STEP = 60; // pixels
const CLICK_SLACK = 4;

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

export class MapView {
  /** @type {Floor | null} */
  floor = null;
  /** Draws what lies on the floor. @type {(painter: Painter) => void} */
  overlay = () => {};
  /**
   * Called for a click, and for Enter with the middle of the view.
   * @type {(point: Point) => void}
   */
  onpick = () => {};

  #canvas = make("canvas", {
    tabIndex: 0,
    role: "application",
    ariaLabel: "Map. Arrows pan, plus and minus zoom, 0 fits, and Enter picks the middle.",
  });
  #readout = make("div", "readout");
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #travel = 0;
  #frame = 0;

  /** @param {HTMLElement} stage */
  constructor(stage, camera = new Camera()) {
    this.camera = camera;
    /** @type {(text: string, ariaLabel: string, onclick: () => void) => HTMLElement} */
    const button = (text, ariaLabel, onclick) =>
      make("button", { className: "quiet", ariaLabel, onclick }, text);
    stage.prepend(this.#canvas, this.#readout, make("div", "zoom",
      button("−", "Zoom out", () => camera.zoom(1 / ZOOM_STEP)),
      button("+", "Zoom in", () => camera.zoom(ZOOM_STEP)),
      button("Fit", "Fit the map", () => this.fit())));
    camera.addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    addEventListener("resize", () => this.redraw()); // the pixel ratio may have changed alone
    this.#listen();
  }

  /** @param {Floor | null} floor */
  show(floor) {
    if (floor === this.floor) return;
    this.floor = floor;
    this.fit();
    this.redraw();
  }

  fit() {
    if (this.floor) this.camera.frame(this.floor.extent);
  }

  /**
   * Near enough to see a pose's samples and its ellipse.
   * @param {Pick<Answer, "pose" | "covariance">} estimate
   */
  closeUp({ pose, covariance }, leastSpan = 0.5) {
    if (pose && covariance) this.camera.frame([pose], Math.max(leastSpan, 8 * ellipseOf(covariance).major));
  }

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #size() {
    return this.#canvas.getBoundingClientRect();
  }

  #draw() {
    const size = this.#size(), pen = this.#canvas.getContext("2d");
    if (!pen || !size.width || !size.height) return;
    this.#canvas.width = Math.round(size.width * devicePixelRatio);
    this.#canvas.height = Math.round(size.height * devicePixelRatio);
    if (!this.floor) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.camera.adapt(size);
    const painter = new Painter(pen, this.camera, size);
    painter.floor(this.floor);
    painter.grid();
    this.overlay(painter);
  }

  /** @param {Point} pixel */
  #worldAt(pixel) {
    return this.camera.toWorld(pixel, this.#size());
  }

  #listen() {
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#travel = this.#pointers.size ? Infinity : 0;
      this.#pointers.set(event.pointerId, pixelOf(event));
    };
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#travel <= CLICK_SLACK)
        this.onpick(this.#worldAt(pixelOf(event)));
    };
    canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointerleave = () => (this.#readout.textContent = "");
    canvas.onkeydown = (event) => this.#key(event);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.camera.zoom(Math.exp(-event.deltaY / 400), this.#worldAt(pixelOf(event)));
    }, { passive: false });
  }

  /** One pointer drags, and two pinch. @param {PointerEvent} event */
  #move(event) {
    const now = pixelOf(event), before = this.#pointers.get(event.pointerId);
    this.#readout.textContent = position(this.#worldAt(now));
    if (!before) return;
    const other = [...this.#pointers.values()].find((pixel) => pixel !== before);
    this.#pointers.set(event.pointerId, now);
    this.#travel += distance(now, before);
    if (other)
      this.camera.zoom((distance(now, other) + 1) / (distance(before, other) + 1), this.#worldAt(other));
    else if (this.#travel > CLICK_SLACK)
      this.camera.pan(now.x - before.x, now.y - before.y);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { camera } = this;
    const action = {
      "ArrowLeft": () => camera.pan(PAN_STEP, 0),
      "ArrowRight": () => camera.pan(-PAN_STEP, 0),
      "ArrowUp": () => camera.pan(0, PAN_STEP),
      "ArrowDown": () => camera.pan(0, -PAN_STEP),
      "+": () => camera.zoom(ZOOM_STEP),
      "=": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
      "0": () => this.fit(),
      "Enter": () => this.onpick(camera.centre),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
