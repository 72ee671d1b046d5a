// Takes the README's picture: a short-sighted robot that may be in several aisles of the warehouse.
import { launchBrowser, localizing, openConsole, settled, startService } from "./harness.js";

const browser = await launchBrowser(), service = await startService(["--examples"]);
try {
  const screen = { viewport: { width: 1360, height: 780 }, deviceScaleFactor: 1.25 };
  const { page } = await openConsole(browser, service, screen);
  await settled(page);
  for (const [slider, value] of [["#reach", "7"], ["#sweep", "270"], ["#heading", "-80"]]) {
    await page.fill(slider, value);
    await settled(page);
  }
  await page.evaluate(() => (Math.random = () => 0.7)); // the same noise and clutter each time
  await localizing(page, () => page.click("#localize canvas", { position: { x: 230, y: 285 } }));
  await page.mouse.move(0, 0);
  await page.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  await service.stop();
}
