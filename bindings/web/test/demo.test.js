import assert from "node:assert/strict";
import { test } from "node:test";
import "../scripts/site.js";
import { inBrowser } from "./browser.js";

/** A longer flight measures more: PCG_LAPS=10. PCG_PICTURES names a folder for screenshots. */
const { PCG_LAPS = 3, PCG_PICTURES } = process.env;
const STOPS = 4;

const look = (page, name) =>
  PCG_PICTURES && page.screenshot({ path: `${PCG_PICTURES}/${name}.png` });
const cooked = (page) => page.locator("#status", { hasText: "cooked in" }).textContent();

test("the demo shows every graph, and a knob recooks a part of one", () =>
  inBrowser("site", async (page, url) => {
    await page.setViewportSize(
      PCG_PICTURES ? { width: 1280, height: 720 } : { width: 480, height: 360 },
    );
    await page.goto(`${url}#forest`);
    await cooked(page);
    await page.getByLabel("spacing").fill("4");
    const status = await page.locator("#status", { hasText: / \d of 30 nodes/ }).textContent();
    assert.match(status, /instances/);
    const names = await page.locator("option").evaluateAll((all) => all.map((it) => it.value));
    assert.ok(names.length > 30);
    for (const name of names.slice(1)) {
      await page.locator("#status").evaluate((it) => it.replaceChildren());
      await page.selectOption("select", name);
      await cooked(page);
      // A graph that is meant for a host's data says that it has none.
      assert.match(await page.locator("#trouble").textContent(), /^$|nothing is bound to it/, name);
      await look(page, name);
    }
    assert.equal(await page.evaluate("crossOriginIsolated"), false);
  }));

test("memory stays level over laps of the island", (t) =>
  inBrowser("site", async (page, url) => {
    await page.setViewportSize({ width: 160, height: 90 });
    await page.goto(url);
    await page.evaluate(async () => {
      globalThis.demo = await import("/main.js");
      while (!demo.show) await new Promise((resolve) => setTimeout(resolve, 50));
      // Software draws a frame in about a second, so it draws only at the stops.
      demo.renderer.setAnimationLoop(null);
    });
    const tools = await page.context().newCDPSession(page);
    const laps = [];
    for (let lap = 1; lap <= PCG_LAPS; lap++) {
      const held = await page.evaluate(async (stops) => {
        const { show, renderer, draw } = demo;
        for (let stop = 0; stop < stops; stop++) {
          show.flight.metres += show.length / stops;
          do await new Promise((resolve) => setTimeout(resolve, 20, show.frame(0)));
          while (!show.world.settled);
          show.frame(0);
          draw();
        }
        return {
          workers: show.world.memoryBytes / 2 ** 20,
          buffers: renderer.info.memory.geometries,
        };
      }, STOPS);
      await tools.send("HeapProfiler.collectGarbage");
      const { usedSize, backingStorageSize } = await tools.send("Runtime.getHeapUsage");
      laps.push({ ...held, page: (usedSize + backingStorageSize) / 2 ** 20 });
      t.diagnostic(`lap ${lap}: ${JSON.stringify(laps.at(-1))}`);
    }
    for (const [what, second] of Object.entries(laps[1])) {
      assert.ok(second > 0 && laps.at(-1)[what] < second * 1.05, what);
    }
    assert.equal(await page.locator("#trouble").textContent(), "");
  }));
