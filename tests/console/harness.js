// Starts the real binary and opens its console in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const launchBrowser = () => chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});

export async function startService(flags, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "relocd-console-"));
  const child = spawn(process.env.RELOCD ?? "build/relocd", ["--port", "0", "--data", join(folder, "data"), ...flags],
    { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const port = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => line.includes('"listening"') && resolve(JSON.parse(line).port));
    exited.then(() => reject(new Error("relocd ended before it listened")), reject);
  });
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    folder,
    async ask(method, path, body) {
      const answer = await fetch(url + path, { method, body: JSON.stringify(body) });
      assert.ok(answer.ok, `${method} ${path} answered ${answer.status}`);
      return answer.json();
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** `faults` gathers script errors, breaches of the page's policy, and requests to anywhere else. */
export async function openConsole(browser, service, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.type() === "error" && !line.text().startsWith("Failed to load resource") &&
    faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(service.url) || faults.push(request.url()));
  await page.goto(service.url);
  return { page, faults };
}

/** Does something, and gives the localize request that follows, once its answer is shown. */
export async function localizing(page, action) {
  const [response] = await Promise.all([page.waitForResponse("**/v1/localize"), action()]);
  await settled(page);
  return response.request().postDataJSON();
}

export const settled = (page) => page.waitForSelector('#answer[aria-busy="false"]', { state: "attached" });

/** `files` maps names to text. */
export const drop = (page, files) => page.evaluate((entries) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}, Object.entries(files));
