// Builds the package into dist/. With --debug it builds sooner, and runs far more slowly.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
process.chdir(join(import.meta.dirname, ".."));

/** @type {(program: string, ...words: string[]) => string} */
const run = (program, ...words) =>
  execFileSync(program, words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

const [profile, folder] = process.argv.includes("--debug") ? ["dev", "debug"] : ["web", "web"];
const simd = `target.${TARGET}.rustflags = ["-Ctarget-feature=+simd128"]`;
run("cargo", "build", "--locked", "--target", TARGET, "--profile", profile, "--config", simd);

const metadata = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
const module = join(metadata.target_directory, TARGET, folder, "pcg_web.wasm");
rmSync("dist", { recursive: true, force: true });
run("cargo", "run", "--locked", "--quiet", "--package", "pcg-web-glue", module, "dist/wasm");
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
copyFileSync("../../LICENSE", "dist/LICENSE");
