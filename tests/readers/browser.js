// Streams a bake of 3D Tiles in headless Chromium, which is $CHROMIUM or the one on the PATH.
// Usage: node browser.js FOLDER PICTURE.png EYE-X,Y,Z TARGET-X,Y,Z

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript" };

/** Serves the viewer, and the bake under /bake, on this machine alone. @param {string} folder */
async function serve(folder) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const [root, path] = pathname.startsWith("/bake/")
      ? [folder, pathname.slice("/bake".length)]
      : [import.meta.dirname, pathname];
    const bytes = await readFile(join(root, path)).catch(() => undefined);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(bytes ? 200 : 404, { "content-type": type }).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/**
 * What shows from each of some places in turn, and the errors in the console.
 * @param {string} folder
 * @param {{eye: number[], target: number[], picture?: string}[]} views
 */
export async function fly(folder, views) {
  const server = await serve(folder);
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (it) => it.type() === "error" && errors.push(it.text()));
    await page.goto(`http://127.0.0.1:${port}/viewer.html`);
    /** @type {{shown: string[], instances: number}[]} */
    const seen = [];
    for (const { eye, target, picture } of views) {
      const call = `import("/viewer.js").then((it) => it.look([${eye}], [${target}]))`;
      seen.push(await page.evaluate(call));
      if (picture) await page.screenshot({ path: picture, timeout: 0 });
    }
    return { seen, errors };
  } finally {
    await browser.close();
    server.close();
  }
}

if (process.argv[1] === import.meta.filename) {
  const [folder, picture, ...places] = process.argv.slice(2);
  const [eye, target] = places.map((place) => place.split(",").map(Number));
  const { seen, errors } = await fly(folder, [{ eye, target, picture }]);
  console.log(`${seen[0].shown.length} tiles show`, errors);
}
