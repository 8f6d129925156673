// Prints the digest of each case that tests/digests.py gives it. With --chromium, they are cooked there.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { inBrowser } from "./browser.js";

/** It is sent to the page as text, so it names nothing outside itself. */
async function digests({ library, cases }) {
  const { BackgroundSession, Graph, World } = await import(library);
  const all = [];
  for (const [path, level, coord] of cases) {
    if (level) {
      const world = await World.load(path, { workers: 2, digest: true, meshes: false });
      const events = await world.update([{ x: 0, y: 0, z: 0, arc: 0 }]);
      all.push(
        events.find(({ cell }) => cell.level === level && `${cell.coord}` === coord).cooked.digest,
      );
      world.dispose();
    } else {
      const session = new BackgroundSession(await Graph.load(path));
      all.push((await session.cook({ digest: true, meshes: false })).digest);
      session.dispose();
    }
  }
  return all;
}

const cases = readFileSync(0, "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split("\t"));
const inChromium = async (page, url) => {
  await page.route(`${url}**/blank.html`, (route) =>
    route.fulfill({ contentType: "text/html", body: '<link rel="icon" href="data:,">' }),
  );
  await page.goto(`${url}${basename(process.cwd())}/blank.html`);
  return page.evaluate(digests, {
    library: new URL("bindings/web/dist/index.js", page.url()).href,
    cases,
  });
};
const all = process.argv.includes("--chromium")
  ? await inBrowser("..", inChromium)
  : await digests({ library: "pcg-engine", cases });
console.log(all.join("\n"));
