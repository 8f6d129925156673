// Runs in the browser: streams /bake/tileset.json, and draws it from where `look` says.

import { TilesRenderer } from "3d-tiles-renderer";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 5, 40000);
const scene = new THREE.Scene();
scene.background = new THREE.Color("#b5cde6");
const sun = new THREE.DirectionalLight("white", 2.2);
sun.position.set(-1, 1.2, 0.6);
scene.add(sun, new THREE.HemisphereLight("white", "#556", 1.2));

const tiles = new TilesRenderer("/bake/tileset.json");
tiles.manager.addHandler(/\.glb$/, new GLTFLoader(tiles.manager).setMeshoptDecoder(MeshoptDecoder));
tiles.setCamera(camera);
tiles.setResolutionFromRenderer(camera, renderer);
// A tileset has Z up.
tiles.group.rotation.x = -Math.PI / 2;
scene.add(tiles.group);

let isLoading = false;
tiles.addEventListener("tiles-load-start", () => {
  isLoading = true;
});
tiles.addEventListener("tiles-load-end", () => {
  isLoading = false;
});
tiles.addEventListener("load-error", ({ error }) => console.error(error));

/**
 * Waits until all that is wanted has loaded, and gives the paths of the tiles that show and the number
 * of instances that they draw.
 * @param {number[]} eye @param {number[]} target
 */
export async function look(eye, target) {
  camera.position.fromArray(eye);
  camera.lookAt(new THREE.Vector3().fromArray(target));
  camera.updateMatrixWorld();
  scene.updateMatrixWorld();
  for (let quiet = 0; quiet < 10; quiet = isLoading || !tiles.root ? 0 : quiet + 1) {
    tiles.update();
    await new Promise(requestAnimationFrame);
  }
  renderer.render(scene, camera);
  let instances = 0;
  tiles.group.traverse((it) => {
    instances += it instanceof THREE.InstancedMesh ? it.count : 0;
  });
  return {
    shown: [...tiles.visibleTiles].map((tile) => tile.content?.uri ?? "").sort(),
    instances,
  };
}
