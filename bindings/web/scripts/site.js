// Puts the demo together in site/, which any static host can serve.

import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));
const GRAPHS = "../../graphs";

rmSync("site", { recursive: true, force: true });
cpSync("demo", "site", { recursive: true });
cpSync("dist", "site/pcg", { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
cpSync(GRAPHS, "site/graphs", { recursive: true, filter: (it) => !/\.(rs|toml|py)$/.test(it) });
const THREE = [
  "build/three.module.js",
  "build/three.core.js",
  "examples/jsm/controls/OrbitControls.js",
];
for (const file of [...THREE, "LICENSE"])
  cpSync(`node_modules/three/${file}`, `site/three/${file}`);

const panels = readdirSync(`${GRAPHS}/panels`);
const examples = readdirSync(GRAPHS)
  .filter((file) => file.endsWith(".json"))
  .map((file) => {
    const { meta } = JSON.parse(readFileSync(join(GRAPHS, file), "utf8"));
    return { name: file.replace(".json", ""), title: meta.title, hasPanel: panels.includes(file) };
  });
writeFileSync("site/examples.json", JSON.stringify(examples));
