// The console, used as a person would use it. `make test-console` runs this.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drop, launchBrowser, localizing, openConsole, settled, startService } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>'";
const EXAMPLE = JSON.parse(readFileSync("examples/localize.json", "utf8"));

const browser = await launchBrowser();
const runs = [];

/** Each test has a service and a page of its own, and fails on any fault of the page. */
function scenario(name, body, { flags = ["--examples"], env, ...options } = {}) {
  runs.push(test(name, async (context) => {
    const service = await startService(flags, env);
    context.after(() => service.stop());
    const { page, faults } = await openConsole(browser, service, options);
    try {
      await settled(page);
      await body(page, service);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  }));
}

const CANVAS = "#localize canvas";
const button = (page, name) => page.getByRole("button", { name, exact: true }).first();
const fact = (page, name) => page.locator(`main:visible dt:text-is("${name}") + dd`).first().innerText();
const numbers = (text) => text.match(/-?[\d.]+/g).map(Number);
const shell = (line, options) => JSON.parse(execFileSync("sh", [], { input: line, stdio: "pipe", ...options }));

function assertNear(actual, expected, slack) {
  assert.ok(expected.every((value, i) => Math.abs(actual[i] - value) <= slack), `${actual} is not ${expected}`);
}

/** The map's coordinates under a pixel of the canvas, as the page shows them. */
async function pointAt(page, x, y) {
  await page.hover(CANVAS, { position: { x, y } });
  return numbers(await page.innerText("#localize .readout"));
}

/** The inverse of that. */
async function pixelOf(page, [x, y]) {
  const [left, top] = await pointAt(page, 100, 100), [right] = await pointAt(page, 700, 100);
  const scale = 600 / (right - left);
  return { x: 100 + (x - left) * scale, y: 100 + (top - y) * scale };
}

/** Red, green and blue of the canvas at a point of the map. */
async function colourAt(page, point) {
  return page.locator(CANVAS).evaluate((canvas, { x, y }) => {
    const ratio = canvas.width / canvas.clientWidth;
    return [...canvas.getContext("2d").getImageData(x * ratio, y * ratio, 1, 1).data.slice(0, 3)];
  }, await pixelOf(page, point));
}

async function paste(page, text) {
  await page.click("#edit-request");
  await page.fill("#request-text", text);
  await page.click("#request-dialog .primary");
}

scenario("a click simulates a robot there, and its clutter is marked", async (page) => {
  await page.fill("#heading", "-30");
  await settled(page);
  const position = await pixelOf(page, [15.5, 17]);
  const request = await localizing(page, () => page.click(CANVAS, { position }));
  assert.equal(await page.innerText(".verdict strong"), "Localized");
  assertNear(numbers(await fact(page, "Position")), [15.5, 17], 0.15);
  assertNear(numbers(await fact(page, "Heading")), [-30], 2);
  assert.ok(Number(await page.innerText('dt:has-text("Blocked") + dd')) >= 40);

  await button(page, "As curl").click();
  await button(page, "Copy").click();
  const answer = shell(await page.evaluate(() => navigator.clipboard.readText()));
  assert.equal(answer.diagnostics.seed, request.seed);
  assertNear(numbers(await fact(page, "Position")), [answer.pose.x, answer.pose.y], 0.006);
}, { permissions: ["clipboard-read"] });

scenario("the map pans and zooms, by mouse and by keyboard", async (page) => {
  const start = await pointAt(page, 300, 300), [beside] = await pointAt(page, 400, 300);
  await pointAt(page, 300, 300);
  await page.mouse.wheel(0, -400 * Math.log(2));
  await page.waitForTimeout(100);
  assertNear(await pointAt(page, 400, 300), [(start[0] + beside) / 2, start[1]], 0.05);
  await pointAt(page, 300, 300);
  await page.mouse.down();
  await pointAt(page, 450, 380);
  await page.mouse.up();
  assertNear(await pointAt(page, 450, 380), start, 0.05);
  await page.press(CANVAS, "ArrowLeft");
  assertNear(await pointAt(page, 510, 380), start, 0.05);
  await page.press(CANVAS, "0");
  assertNear(await pointAt(page, 300, 300), start, 0.05);
  await localizing(page, () => page.press(CANVAS, "Enter"));
});

scenario("a scan may be pasted or dropped, as Python or rosbridge writes it", async (page, service) => {
  const { pose } = await service.ask("POST", "/v1/localize", EXAMPLE);
  const scan = JSON.stringify({ header: { frame_id: "NaN" }, ...EXAMPLE.perception.scan })
    .replace(/"ranges":\[[\d.]+,[\d.]+/, '"ranges":[NaN,-Infinity');
  for (const action of [() => paste(page, scan), () => drop(page, { "a.json": `\ufeff{"msg":${scan}}` })]) {
    const request = await localizing(page, action);
    assert.equal(request.perception.scan.header.frame_id, "NaN");
    assertNear(numbers(await fact(page, "Position")), [pose.x, pose.y], 0.05);
  }
  await paste(page, "ranges: [1, 2]");
  await page.waitForSelector('#request-dialog .error:has-text("not JSON")');
});

scenario("a pasted request may name a map that was stored after the page opened", async (page, service) => {
  const request = { map: "late", perception: { points: [[-1, -1], [5, -1], [-1, 3]] }, model: { sigma: 0.05 } };
  await paste(page, JSON.stringify(request));
  await page.waitForSelector('#request-dialog .error:has-text("one stored map")');
  assert.equal(await page.inputValue("#map-choice"), "warehouse");
  await service.ask("PUT", "/v1/maps/late", { landmarks: [[0, 0], [6, 0], [0, 4]] });
  await localizing(page, () => page.click("#request-dialog .primary"));
  assert.equal(await page.inputValue("#map-choice"), "late");
  assertNear(numbers(await fact(page, "Position")), [1, 1], 0.05);
});

scenario("an ambiguous answer lists its places, and every method samples them", async (page) => {
  const request = { map: "cross", perception: { points: [[2, 0], [4.5, -2.5]] }, model: { sigma: 0.5, outlier: 0 } };
  await localizing(page, () => paste(page, JSON.stringify(request)));
  assert.equal(await page.innerText(".verdict strong"), "Ambiguous");
  assert.ok(await page.locator("#answer .list button").count() >= 8);
  const sent = [];
  page.on("request", (each) => each.url().endsWith("/v1/sample") && sent.push(each.postDataJSON()));
  await button(page, "Compare").click();
  await page.waitForSelector(".card:last-child dl");
  assert.equal(await page.locator(".card dl").count(), 8);
  assert.equal(new Set(sent.map(({ method }) => method)).size, 8);
  for (const { map, perception, model } of sent) assert.deepEqual({ map, perception, model }, request);
});

scenario("a dropped map with a yawed origin is drawn in place, and not replaced unasked", async (page, service) => {
  const pixels = Array.from({ length: 20 * 10 }, (_, i) => (i % 20 >= 16 && i < 20 * 4 ? 0 : 254));
  const files = {
    "it's; yawed.yaml": "image: m.pgm\nresolution: 0.5\norigin: [500000, 4000000, 0.5]\n" +
      "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
    "m.pgm": `P2 20 10 255\n${pixels.join(" ")}\n`,
  };
  await drop(page, { "m.pgm": files["m.pgm"] });
  await page.fill("#map-id", "yawed");
  await page.click("#store-map");
  await page.waitForSelector('#map-dialog .error:has-text("YAML")');
  await drop(page, files);
  await page.click("#store-map");
  await page.waitForSelector("#map-dialog", { state: "hidden" });
  await localizing(page, () => paste(page, '{"points": []}')); // refused, which clears the overlay

  const placed = (x, y) =>
    [500000 + x * Math.cos(0.5) - y * Math.sin(0.5), 4000000 + x * Math.sin(0.5) + y * Math.cos(0.5)];
  assertNear(await colourAt(page, placed(9, 4)), [0x84, 0x96, 0xad], 25);
  assertNear(await colourAt(page, placed(9, 1)), [0x18, 0x22, 0x2e], 25);

  await drop(page, files);
  await page.fill("#map-id", "yawed");
  await page.click("#store-map");
  await button(page, "Replace").waitFor();
  await page.keyboard.press("Escape");
  await page.click("#open-requests");
  await page.click('#request-list button:has-text("PUT")');
  for (const [name, text] of Object.entries(files)) writeFileSync(join(service.folder, name), text);
  assert.equal(shell(await page.innerText("#request-curl pre"), { cwd: service.folder }).revision, 2);
}, { deviceScaleFactor: 2 });

scenario("users' text stays text, on the page and in a curl line", async (page) => {
  await localizing(page, () => paste(page, JSON.stringify({ ...EXAMPLE, [MARKUP]: 1 })));
  assert.ok((await page.innerText("#answer .error")).includes(MARKUP));
  await page.click("#open-requests");
  assert.ok(shell(await page.innerText("#request-curl pre")).detail.includes(MARKUP));
  assert.equal(await page.locator("main img, dialog img").count(), 0);
});

scenario("the fleet is live, with lost and ambiguous robots first", async (page, service) => {
  const put = (id, initial) => service.ask("PUT", `/v1/beliefs/${id}`, { map: "warehouse", initial, seed: 1 });
  await put("a-found", { perception: EXAMPLE.perception });
  await page.click('nav >> text="Fleet"');
  await page.waitForSelector("#robots button");
  await put("b-unsure", { region: { x: [1, 9] } });
  const scan = { angle_min: 0, angle_increment: 0.1, ranges: Array(60).fill(45) };
  await put("c-elsewhere", { perception: { scan } });
  await page.waitForSelector("#robots button:nth-child(3)");
  assert.deepEqual(await page.locator("#robots .badge").allInnerTexts(), ["lost", "ambiguous", "localized"]);
  await Promise.all([page.waitForResponse((r) => r.url().endsWith("/b-unsure/sample") && r.ok()),
    page.press('#robots button:has-text("b-unsure")', "Enter")]);
  assert.equal(await page.innerText("#robot h3"), "b-unsure");
  await page.click('#robots button:has-text("a-found")');
  await button(page, "Follow").click();
  await page.waitForResponse("**/a-found/sample");
  await page.waitForResponse("**/a-found/sample"); // by now the one before is drawn
  await page.hover("#fleet canvas");
  assertNear(numbers(await page.innerText("#fleet .readout")), numbers(await fact(page, "Position")), 0.05);
});

scenario("an empty service offers a demo floor, and a demo fleet that cleans up", async (page, service) => {
  await localizing(page, () => button(page, "Try a demo floor").click());
  assert.ok(await page.isVisible("#answer .verdict"));
  await page.click('nav >> text="Fleet"');
  await page.click("#first-demo-fleet");
  await page.waitForSelector("#robots .localized");
  await page.click("#demo-fleet");
  await page.waitForSelector("#no-robots");
  assert.deepEqual((await service.ask("GET", "/v1/beliefs")).beliefs, []);
}, { flags: [] });

scenario("the reference has every operation, and its schemas open", async (page, service) => {
  await page.click('nav >> text="API"');
  await page.click('#operation-index button:has-text("/v1/localize")');
  const { paths } = await service.ask("GET", "/openapi.json");
  assert.equal(await page.locator("#operation-index button").count(),
    Object.values(paths).flatMap(Object.values).filter((item) => item.operationId).length);
  const article = page.locator('article:has(.endpoint code:text-is("/v1/localize"))');
  await article.locator('summary:has(> code:text-is("perception"))').click();
  await article.locator('summary:has(> code:text-is("observations"))').waitFor();
  assert.equal(shell(await article.locator("pre").first().innerText()).status, "ambiguous");
});

scenario("a token is asked for, checked, and kept out of curl lines", async (page) => {
  await page.fill("#token", "wrong");
  await page.keyboard.press("Enter");
  await page.waitForSelector('#token-dialog .error:has-text("missing or wrong")');
  await page.fill("#token", " s3cret ");
  await localizing(page, () => page.keyboard.press("Enter"));
  await button(page, "As curl").click();
  const line = await page.innerText("#request-curl pre");
  assert.ok(!line.includes("s3cret"));
  assert.ok(shell(line, { env: { ...process.env, RELOCD_TOKEN: "s3cret" } }).hypotheses);
}, { env: { RELOCD_TOKEN: "s3cret" } });

await Promise.all(runs);
await browser.close();
