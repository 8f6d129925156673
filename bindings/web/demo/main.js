// Shows the example that the address names after its #.

import * as THREE from "three";
import { fly } from "./flight.js";
import { showGraph } from "./graph.js";
import { element, say } from "./panel.js";

/** @typedef {{scene: THREE.Scene, camera: THREE.PerspectiveCamera, canvas: HTMLCanvasElement}} Stage */
/** @typedef {{frame(seconds: number): boolean, dispose(): void}} Show  `frame` says whether to draw. */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
export const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const camera = new THREE.PerspectiveCamera(45);
const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xfff2dc, 2.6);
sun.position.set(-0.55, 0.7, 0.45);
scene.add(sun, new THREE.HemisphereLight(0xcfe2ff, 0x5a5040, 1.3));

/** @type {{name: string, title: string, hasPanel: boolean}[]} */
const examples = await (await fetch("examples.json")).json();
const menu = /** @type {HTMLSelectElement} */ (element("examples"));
menu.add(new Option("Fly over the island", "island"));
for (const { name, title } of examples.toSorted((a, b) => a.title.localeCompare(b.title))) {
  menu.add(new Option(title, name));
}
menu.onchange = () => location.assign(`#${menu.value}`);

/** @type {Show | undefined} */
export let show;
let opening = Promise.resolve();
let isResized = true;

async function open() {
  show?.dispose();
  show = undefined;
  element("knobs").replaceChildren();
  say("status", "Loading…");
  say("trouble", "");
  const example = examples.find((it) => `#${it.name}` === location.hash);
  menu.value = example?.name ?? "island";
  const stage = { scene, camera, canvas };
  show = await (example ? showGraph(stage, example) : fly(stage));
}

function openInTurn() {
  opening = opening.then(open).catch((error) => say("trouble", error.message));
}
addEventListener("hashchange", openInTurn);
openInTurn();

new ResizeObserver(() => {
  isResized = true;
}).observe(canvas);

export const draw = () => renderer.render(scene, camera);

let last = performance.now();
renderer.setAnimationLoop(() => {
  const now = performance.now();
  const isChanged = show?.frame(Math.min((now - last) / 1000, 0.25));
  last = now;
  if (isResized) {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
    // The picture's middle is that of what the panel leaves.
    const { clientWidth: width, clientHeight: height } = canvas;
    camera.setViewOffset(width, height, width > 700 ? -150 : 0, 0, width, height);
  }
  if (isChanged || isResized) draw();
  isResized = false;
});
