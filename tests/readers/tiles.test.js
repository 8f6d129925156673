// Cesium's validator accepts our tilesets, and 3d-tiles-renderer streams them in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Cartesian3, Cartographic, Matrix4 } from "cesium";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { fly } from "./browser.js";

const root = mkdtempSync(join(tmpdir(), "pcg-tiles-"));
after(() => rmSync(root, { recursive: true }));

const TREE = "--asset=tree=hills/tree.obj";
const ON_MAP = ["--map-origin=400000,5400000", "--map-crs=EPSG:32633"];

/** @param {string[]} flags */
function baked(...flags) {
  const out = mkdtempSync(join(root, "bake-"));
  const world = ["hills/world.json", "--region=-128,-128,128,128", "--format=3dtiles"];
  execFileSync(process.env.PCG ?? "pcg", ["bake", ...world, "--out", out, ...flags]);
  return out;
}

/** @type {(folder: string, file: string) => any} */
const json = (folder, file) => JSON.parse(readFileSync(join(folder, file), "utf8"));

/** Every tile with content, from the top. @type {(tile: any) => any[]} */
const contents = (tile) => [
  ...(tile.content ? [tile] : []),
  ...(tile.children ?? []).flatMap(contents),
];

/** @type {(folder: string, path: string) => Promise<THREE.Mesh[]>} */
async function meshes(folder, path) {
  const bytes = new Uint8Array(readFileSync(join(folder, path)));
  const { scene } = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(bytes.buffer, "");
  scene.updateMatrixWorld(true);
  return /** @type {THREE.Mesh[]} */ (scene.getObjectsByProperty("isMesh", true));
}

/** The corners of each triangle of each instance, in the world. @param {THREE.Mesh} mesh */
function corners(mesh) {
  const positions = mesh.geometry.toNonIndexed().attributes.position;
  return [...Array(mesh.count).keys()].flatMap((instance) => {
    const matrix = new THREE.Matrix4();
    if (mesh instanceof THREE.InstancedMesh) mesh.getMatrixAt(instance, matrix);
    matrix.premultiply(mesh.matrixWorld);
    return [...Array(positions.count).keys()].map((vertex) =>
      new THREE.Vector3().fromBufferAttribute(positions, vertex).applyMatrix4(matrix),
    );
  });
}

for (const flags of [[], ["--meshopt", ...ON_MAP], ["--meshopt", "--models=shared", TREE]]) {
  test(`the validator finds no errors with [${flags}]`, () => {
    const folder = baked(...flags);
    const files = [
      "--tilesetFile",
      join(folder, "tileset.json"),
      "--reportFile",
      join(folder, "report.json"),
    ];
    execFileSync("npx", ["3d-tiles-validator", ...files]);
    const { numErrors, numWarnings, issues } = json(folder, "report.json");
    assert.deepEqual([numErrors, numWarnings], [0, 0], JSON.stringify(issues?.slice(0, 2)));
  });
}

test("compressed tiles hold the same triangles within a few millimetres, inside their boxes", async () => {
  const [plain, packed] = [baked(TREE), baked(TREE, "--meshopt")];
  const tiles = contents(json(packed, "tileset.json").root);
  assert.equal(tiles.length, 4 + 16 + 8);
  for (const { content, boundingVolume } of tiles) {
    const [x, y, z, halfX, , , , halfY, , , , halfZ] = boundingVolume.box;
    const size = new THREE.Vector3(halfX, halfZ, halfY).multiplyScalar(2);
    const box = new THREE.Box3().setFromCenterAndSize(new THREE.Vector3(x, z, -y), size);
    const [before, after] = await Promise.all(
      [plain, packed].map(async (it) => (await meshes(it, content.uri)).flatMap(corners)),
    );
    assert.equal(after.length, before.length);
    assert.ok(after.every((corner) => box.containsPoint(corner)));
    assert.ok(after.every((corner) => before.some((it) => it.distanceTo(corner) < 0.015)));
  }
});

test("vertices keep the attributes that are asked for, compressed or not", async () => {
  for (const flags of [[], ["--meshopt"]]) {
    const [ground] = await meshes(baked("--attribute=wetness", ...flags), "near/-1_1.glb");
    const { position, _wetness } = ground.geometry.attributes;
    assert.equal(_wetness.count, 17 * 17);
    for (let vertex = 0; vertex < position.count; vertex++) {
      const expected = 0.5 + position.getX(vertex) / 1024 - position.getZ(vertex) / 512;
      assert.ok(Math.abs(_wetness.getX(vertex) - expected) < 1e-6);
    }
  }
});

test("a tileset on a map lies where its grid does", () => {
  const transform = Matrix4.fromArray(json(baked(...ON_MAP), "tileset.json").root.transform);
  // PROJ's longitudes and latitudes for the origin, and for 1 km east and 2 km north of it.
  for (const [east, north, longitude, latitude] of [
    [0, 0, 13.639720754, 48.744984111],
    [1000, 2000, 13.652838692, 48.763130884],
  ]) {
    const place = Matrix4.multiplyByPoint(
      transform,
      new Cartesian3(east, north, 0),
      new Cartesian3(),
    );
    const { height } = Cartographic.fromCartesian(place);
    assert.ok(
      Cartesian3.distance(place, Cartesian3.fromDegrees(longitude, latitude, height)) < 0.01,
    );
    assert.ok(height > -0.001 && height < 0.5);
  }
});

test("in a browser, the ground refines and the trees come as the viewer nears", async () => {
  const folder = baked("--meshopt", "--models=shared", TREE);
  const views = [1500, 200].map((y) => ({ eye: [0, y, 1], target: [0, 0, 0] }));
  const { seen, errors } = await fly(folder, views);
  assert.deepEqual(errors, []);
  const [far, near] = seen.map(({ shown }) => shown.map((path) => path.split("/")[0]));
  assert.deepEqual(far, Array(4).fill("far"));
  assert.deepEqual([...new Set(near)], ["near", "woods"]);
  const cells = json(folder, "manifest.json").cells.filter((/** @type {any} */ it) =>
    seen[1].shown.includes(it.files[0]?.path),
  );
  const counts = cells.map((/** @type {any} */ it) => it.instances);
  assert.equal(
    seen[1].instances,
    counts.reduce((/** @type {number} */ a, /** @type {number} */ b) => a + b),
  );
});
