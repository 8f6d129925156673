import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { serve } from "../scripts/serve.js";

/** Serves a folder, and gives `use` a page in Chromium, which is $CHROMIUM or the one on the PATH. */
export async function inBrowser(folder, use) {
  const executablePath = process.env.CHROMIUM ?? String(execFileSync("which", ["chromium"])).trim();
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
  const server = await serve(folder);
  try {
    const [page, errors] = [await browser.newPage(), []];
    page.setDefaultTimeout(300_000);
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (it) => it.type() === "error" && errors.push(it.text()));
    const result = await use(page, server.url);
    if (errors.length) throw new Error(`the console has errors:\n${errors.join("\n")}`);
    return result;
  } finally {
    await browser.close();
    server.close();
  }
}
