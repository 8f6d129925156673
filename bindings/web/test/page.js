// Opens index.html of a folder in Chromium, and waits for its title to be set.

import { inBrowser } from "./browser.js";

await inBrowser(process.argv[2], async (page, url) => {
  await page.setViewportSize({ width: 320, height: 200 });
  await page.goto(url);
  await Promise.race([page.waitForFunction("document.title"), page.waitForEvent("pageerror")]);
  console.log(await page.title());
});
