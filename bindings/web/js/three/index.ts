export { fromBufferGeometry, fromCurve } from "./inputs.js";
export type { Asset, SceneOptions } from "./scene.js";
export { SceneBuilder } from "./scene.js";
export type { WorldGroupOptions } from "./world.js";
export { WorldGroup } from "./world.js";
