// A floor to try on an empty service: look-alike offices, a corridor, and a hall with pillars.

const RESOLUTION = 0.05, WIDTH = 560, HEIGHT = 360;
const FREE = 0, WALL = 100;

/** A nav_msgs/OccupancyGrid. */
export function demoMap() {
  const data = new Array(WIDTH * HEIGHT).fill(WALL);
  /** In metres. @type {(value: number, ...box: number[]) => void} */
  const paint = (value, ...box) => {
    const [x, y, width, height] = box.map((metres) => Math.round(metres / RESOLUTION));
    for (let row = y; row < y + height; row++) data.fill(value, row * WIDTH + x, row * WIDTH + x + width);
  };
  paint(FREE, 0.2, 0.2, 27.6, 9.6);
  paint(FREE, 0.2, 10, 27.6, 2.4);
  for (let office = 0; office < 6; office++) {
    const x = 0.2 + 4.6 * office;
    paint(FREE, x, 12.6, 4.4, 5.2);
    paint(FREE, x + 0.5, 12.4, 1, 0.2);
    paint(WALL, x + 2.4, 16.6, 2, 0.7);
  }
  for (const x of [3, 13.5, 23]) paint(FREE, x, 9.8, 2, 0.2);
  for (const [x, y] of [[5, 3], [5, 6.5], [10, 3], [10, 6.5], [15, 3]]) paint(WALL, x, y, 0.5, 0.5);
  paint(WALL, 19.5, 0.2, 0.2, 5.5);
  paint(WALL, 22.5, 3.5, 3.5, 1.2);
  const info = { resolution: RESOLUTION, width: WIDTH, height: HEIGHT, origin: { x: 0, y: 0, theta: 0 } };
  return { grid: { info, data } };
}
