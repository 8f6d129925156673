// One graph, which is cooked again as its knobs turn.

import { BackgroundSession, Graph, PcgError } from "pcg-engine";
import { SceneBuilder } from "pcg-engine/three";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { addKnob, census, say } from "./panel.js";

/** @typedef {{param: string, label?: string, unit?: string, min?: number, max?: number, step?: number}} Control */

/** @param {string} path */
const json = async (path) => (await fetch(path)).json();

/**
 * What its panel lists, or else its params and the first numbers that its author set.
 * @param {{name: string, hasPanel: boolean}} example
 * @returns {Promise<Control[]>}
 */
async function controlsOf({ name, hasPanel }) {
  if (hasPanel) {
    /** @type {{sections: {controls: Control[]}[]}} */
    const { sections } = await json(`graphs/panels/${name}.json`);
    return sections.flatMap((it) => it.controls);
  }
  /** @type {{params?: {name: string}[], nodes: {id: string, params?: object}[]}} */
  const { params = [], nodes } = await json(`graphs/${name}.json`);
  const set = nodes.flatMap(({ id, params = {} }) =>
    Object.keys(params).map((it) => `${id}.${it}`),
  );
  return [...params.map((it) => `$${it.name}`), ...set].map((param) => ({ param }));
}

/** @param {Graph} graph @param {Control[]} controls @param {() => void} recook */
function addKnobs(graph, controls, recook) {
  const { addresses, seed } = graph.describe();
  const knobs = controls.flatMap(({ param, label = param, unit, ...range }) => {
    const found = addresses.find((it) => it.address === param);
    if (typeof found?.value !== "number" || /tupleSize|seed/.test(param)) return [];
    const { value, type, description: about } = found;
    const isWhole = type !== "f32";
    const [low, high] = [value / 4, value * 2 || 1].sort((a, b) => a - b);
    const isBounded = found.min !== null && found.max !== null && param.startsWith("$");
    const min = range.min ?? Math.max(found.min ?? low, isBounded ? -Infinity : Math.floor(low));
    const max = range.max ?? Math.min(found.max ?? high, isBounded ? Infinity : high);
    const step = range.step ?? (isWhole ? 1 : undefined);
    return [{ param, label: unit ? `${label} (${unit})` : label, value, min, max, step, about }];
  });
  const seeds = {
    param: "seed",
    label: "seed",
    value: seed,
    min: 0,
    max: Math.max(99, seed),
    step: 1,
  };
  for (const knob of [seeds, ...knobs.slice(0, 7)]) {
    addKnob(knob, (value) => {
      try {
        graph.set(knob.param, value);
        recook();
      } catch (error) {
        complain(error);
      }
    });
  }
}

/** @param {unknown} error */
function complain(error) {
  if (!(error instanceof PcgError)) throw error;
  if (error.kind !== "cancelled") say("trouble", error.message);
}

/** @param {THREE.PerspectiveCamera} camera @param {OrbitControls} orbit @param {THREE.Object3D} group */
function frame(camera, orbit, group) {
  const { center, radius } = new THREE.Box3()
    .setFromObject(group)
    .getBoundingSphere(new THREE.Sphere());
  const size = radius > 0 ? radius : 1;
  camera.position
    .set(0.5, 0.5, 0.71)
    .multiplyScalar(size * 2.5)
    .add(center);
  Object.assign(camera, { near: size / 200, far: size * 40 }).updateProjectionMatrix();
  orbit.target.copy(center);
  orbit.update();
}

/**
 * @param {import("./main.js").Stage} stage
 * @param {{name: string, hasPanel: boolean}} example
 * @returns {Promise<import("./main.js").Show>}
 */
export async function showGraph({ scene, camera, canvas }, example) {
  const graph = await Graph.load(`graphs/${example.name}.json`);
  const [session, builder] = [new BackgroundSession(graph), new SceneBuilder()];
  const orbit = new OrbitControls(camera, canvas);
  /** @type {THREE.Group | undefined} */
  let shown;
  let [isChanged, isCooking, isEdited] = [true, false, false];
  orbit.addEventListener("change", () => {
    isChanged = true;
  });

  async function cook() {
    const began = performance.now();
    const cooked = await session.cook();
    const took = Math.round(performance.now() - began);
    const group = builder.build(cooked);
    if (shown) builder.free(shown);
    else frame(camera, orbit, group);
    scene.add(group);
    [shown, isChanged] = [group, true];
    const nodes = `${cooked.nodesCooked} of ${cooked.nodesCooked + cooked.nodesCached} nodes`;
    say("status", `${census(group)}${nodes} cooked in ${took} ms`);
    say("trouble", cooked.warnings.map((it) => `${it.message}; ${it.fix}`).join("\n"));
  }

  // One cook runs at a time, and the next takes all the edits since, so a drag keeps the cache.
  async function recook() {
    isEdited = true;
    if (isCooking) return;
    for (isCooking = true; isEdited; ) {
      isEdited = false;
      await cook().catch(complain);
    }
    isCooking = false;
  }

  scene.background = new THREE.Color(0x2a313a);
  say("about", graph.describe().description ?? "");
  addKnobs(graph, await controlsOf(example), recook);
  recook();
  return {
    frame() {
      const draws = isChanged;
      isChanged = false;
      return draws;
    },
    dispose() {
      if (shown) builder.free(shown);
      for (const it of [session, builder, orbit, graph]) it.dispose();
    },
  };
}
