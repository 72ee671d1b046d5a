// Fetches a stored map in the form that is drawn.
import { ask, send } from "./api.js";
import { boxOf, place } from "./geometry.js";
import { colour } from "./painter.js";

const PICTURE_SIZE = 4096; // the most that every browser takes as a canvas
const GREYS = { wall: 100, floor: 230 }; // map_server's unknown lies between

/** The last one fetched. @type {{key: string, floor: Floor} | undefined} */
let cached;

/** @param {string} name */
function pixelValue(name) {
  const channels = [1, 3, 5].map((start) => parseInt(colour(name).slice(start, start + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

/**
 * Paints the greys in the console's colours, and gives the ends of each row's known cells.
 * @param {ImageData} image
 */
function recolour({ data, width, height }) {
  const pixels = new Uint32Array(data.buffer), wall = pixelValue("wall"), floor = pixelValue("floor");
  const ends = [];
  for (let row = 0; row < height; row++) {
    let first = -1, last = -1;
    for (let column = 0, i = row * width; column < width; column++, i++) {
      const grey = data[4 * i];
      pixels[i] = grey < GREYS.wall ? wall : grey > GREYS.floor ? floor : 0;
      if (pixels[i]) last = column;
      if (first < 0) first = last;
    }
    if (first >= 0) ends.push({ x: first, y: height - row }, { x: last + 1, y: height - row - 1 });
  }
  return ends;
}

/** @type {(id: string, signal?: AbortSignal) => Promise<Floor>} */
async function fetchGrid(id, signal) {
  const path = `/v1/maps/${id}/image.png?size=${PICTURE_SIZE}`;
  const response = await send({ method: "GET", path }, { signal });
  const [x, y, theta] = `${response.headers.get("Image-Origin")}`.split(",").map(Number);
  const origin = { x, y, theta }, resolution = Number(response.headers.get("Image-Resolution"));
  const greys = await createImageBitmap(await response.blob());
  const pen = new OffscreenCanvas(greys.width, greys.height).getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("The browser has no memory for this map.");
  pen.drawImage(greys, 0, 0);
  const pixels = pen.getImageData(0, 0, greys.width, greys.height);
  const extent = recolour(pixels).map((end) => place(origin, { x: end.x * resolution, y: end.y * resolution }));
  return { extent, picture: { image: await createImageBitmap(pixels), origin, resolution } };
}

/**
 * With room around them, where the robot may be.
 * @type {(landmarks: NonNullable<Floor["landmarks"]>) => Floor}
 */
export function landmarkFloor(landmarks) {
  const { low, high } = boxOf(landmarks);
  return { landmarks, extent: [{ x: low.x - 4, y: low.y - 4 }, { x: high.x + 4, y: high.y + 4 }] };
}

/**
 * Gives the same object until the map is replaced.
 * @type {(map: {id: string, revision: number | null}, signal?: AbortSignal) => Promise<Floor>}
 */
export async function fetchFloor({ id, revision }, signal) {
  const key = `${id} ${revision}`;
  if (cached?.key === key) return cached.floor;
  /** @type {MapSummary} */
  const { landmarks } = await ask("GET", `/v1/maps/${id}`, undefined, signal);
  const floor = landmarks ? landmarkFloor(landmarks) : await fetchGrid(id, signal);
  signal?.throwIfAborted();
  cached = { key, floor };
  return floor;
}
