// Khronos's validator accepts our GLB files, and three.js finds in them what the dump holds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { validateBytes } from "gltf-validator";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {{name: string, data: any[]}} Column
 * @typedef {{assetId: string, count: number, transforms: number[], channels: Column[]}} Batch
 * @typedef {{
 *   batches: Batch[],
 *   attrs: Record<string, Column[]>,
 *   topology: {vertexToPoint: number[], primVertexStart: number[], primVertexCount: number[]},
 * }} Item
 */

const folder = mkdtempSync(join(tmpdir(), "pcg-readers-"));
after(() => rmSync(folder, { recursive: true }));

/** @type {(name: string, ...flags: string[]) => Buffer} */
function exported(name, ...flags) {
  const out = join(folder, name);
  execFileSync(process.env.PCG ?? "pcg", ["export", "scene.json", "--out", out, ...flags]);
  return readFileSync(out);
}

/** @type {Record<string, Item[]>} */
const dump = JSON.parse(exported("dump.json").toString()).outputs;
const batches = dump.trees[0].batches;

/** @type {(columns: Column[], name: string) => any[]} */
const column = (columns, name) => columns.find((it) => it.name === name)?.data ?? assert.fail(name);

/** Exports, validates and loads a file. @param {string[]} flags */
async function load(...flags) {
  const bytes = new Uint8Array(exported("scene.glb", ...flags));
  const { messages } = (await validateBytes(bytes)).issues;
  assert.deepEqual(
    messages.filter((message) => message.severity < 2),
    [],
  );
  // Node cannot decode images, which the validator has read already.
  const blank = { name: "blank", loadTexture: async () => new THREE.Texture() };
  const gltf = await new GLTFLoader().register(() => blank).parseAsync(bytes.buffer, "");
  gltf.scene.updateMatrixWorld(true);
  return gltf;
}

/** The children whose name in the file is `name`. @type {(parent: THREE.Object3D, name: string) => THREE.Object3D[]} */
const named = (parent, name) => parent.children.filter((child) => child.userData.name === name);

/** @type {(actual: ArrayLike<number>, expected: number[]) => void} */
function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  for (const [place, number] of expected.entries()) {
    assert.ok(Math.abs(actual[place] - number) < 1e-5, `${actual[place]} is not ${number}`);
  }
}

/** @type {(batch: Batch, instance: number) => number[]} */
const transform = (batch, instance) => batch.transforms.slice(16 * instance, 16 * instance + 16);

/** A batch's instances in the file's order: upright ones, then mirrored ones. @param {Batch} batch */
function sides(batch) {
  const all = [...Array(batch.count).keys()];
  /** @param {number} it */
  const isMirrored = (it) => new THREE.Matrix4().fromArray(transform(batch, it)).determinant() < 0;
  return [all.filter((it) => !isMirrored(it)), all.filter(isMirrored)];
}

test("instances have the dump's transforms and colours, and none is inside out", async () => {
  const [trees] = named((await load()).scene, "trees");
  assert.equal(batches.length, 3);
  for (const batch of batches) {
    const nodes = named(trees, batch.assetId);
    assert.equal(nodes.length, 2);
    // A placeholder of several materials loads as a group, with a mesh for each.
    const parts = sides(batch).flatMap((members, side) => {
      const meshes = nodes[side].children.length > 0 ? nodes[side].children : [nodes[side]];
      return meshes.map((node) => ({ node, members }));
    });
    for (const { node, members } of parts) {
      const [matrix, color] = [new THREE.Matrix4(), new THREE.Color()];
      assert.ok(node instanceof THREE.InstancedMesh);
      assert.equal(node.count, members.length);
      for (const [place, instance] of members.entries()) {
        node.getMatrixAt(place, matrix);
        assert.ok(matrix.determinant() > 0);
        assertClose(matrix.premultiply(node.matrixWorld).elements, transform(batch, instance));
        node.getColorAt(place, color);
        const colors = column(batch.channels, "color");
        assertClose(color.toArray(), colors.slice(3 * instance, 3 * instance + 3));
      }
    }
  }
});

test("integer channels and ids are exact", async () => {
  const { parser } = await load("--output", "trees");
  const nodes = parser.json.nodes.filter((/** @type {any} */ node) => node.extensions);
  const groups = batches.flatMap((batch) => sides(batch).map((members) => ({ batch, members })));
  assert.equal(nodes.length, groups.length);
  for (const [place, { batch, members }] of groups.entries()) {
    const { attributes } = nodes[place].extensions.EXT_mesh_gpu_instancing;
    /** @type {(name: string) => Promise<number[]>} */
    const read = async (name) => [
      ...(await parser.getDependency("accessor", attributes[name])).array,
    ];
    /** @param {string} name */
    const expected = (name) => members.map((instance) => column(batch.channels, name)[instance]);
    assert.deepEqual(await read("_AGE"), expected("age"));
    const low = await read("_SEED_LO");
    const seeds = (await read("_SEED_HI")).map((high, at) => high * 65536 + low[at]);
    assert.deepEqual(seeds, expected("seed"));
    const ids = [...new BigUint64Array(Uint16Array.from(await read("_ID")).buffer)];
    const texts = ids.map((id) => `id_${id.toString(16).padStart(16, "0")}`);
    assert.deepEqual(texts, expected("id"));
  }
});

test("plain nodes have the dump's transforms and channels, and share a mesh", async () => {
  const { scene, parser } = await load("--plain-nodes", "--output", "trees");
  assert.equal(parser.json.extensionsUsed, undefined);
  assert.equal(parser.json.meshes.length, batches.length);
  for (const batch of batches) {
    const [{ children }] = named(named(scene, "trees")[0], batch.assetId);
    assert.equal(children.length, batch.count);
    for (const [instance, child] of children.entries()) {
      assertClose(child.matrixWorld.elements, transform(batch, instance));
      assert.equal(child.userData.seed, column(batch.channels, "seed")[instance]);
    }
  }
});

test("triangles, lines and points lie where the dump has them", async () => {
  const { scene } = await load();
  for (const name of ["cloud", '../"ground" {}', "path", "tube and path"]) {
    const { attrs, topology } = dump[name][0];
    const positions = column(attrs.point, "P");
    /** @type {Record<string, number[]>} */
    const points = {};
    for (const [primitive, start] of topology.primVertexStart.entries()) {
      const all = topology.vertexToPoint.slice(start, start + topology.primVertexCount[primitive]);
      const isLine = column(attrs.primitive, "primtype")[primitive] === "polyline";
      const drawn = isLine ? all.slice(1).flatMap((end, before) => [all[before], end]) : all;
      const type = isLine ? "LineSegments" : "Mesh";
      points[type] = [...(points[type] ?? []), ...drawn];
    }
    if (name === "cloud") points.Points = [...Array(positions.length / 3).keys()];

    /** @type {string[]} */
    const found = [];
    named(scene, name)[0].traverse((object) => {
      if (!("geometry" in object && object.geometry instanceof THREE.BufferGeometry)) return;
      const { attributes } = object.geometry.index
        ? object.geometry.toNonIndexed()
        : object.geometry;
      const expected = points[object.type].flatMap((it) => positions.slice(3 * it, 3 * it + 3));
      assertClose(attributes.position.array, expected);
      if (object.type === "Mesh") assert.ok(attributes.normal && attributes.uv && attributes.color);
      found.push(object.type);
    });
    assert.deepEqual(found, Object.keys(points));
  }
});

test("models keep their own materials and textures", async () => {
  const assets = batches.slice(0, 2).flatMap((it) => ["--asset", `${it.assetId}=leaves.gltf`]);
  const { json } = (await load("--output", "trees", ...assets)).parser;
  for (const model of [0, 1]) {
    const material = json.materials[json.meshes[model].primitives[0].material];
    assert.equal(material.name, "leaf");
    assert.ok(material.extensions.KHR_materials_unlit);
    const texture = json.textures[material.pbrMetallicRoughness.baseColorTexture.index];
    assert.deepEqual(texture, { sampler: model, source: model });
  }
  assert.equal(json.meshes[2].name, batches[2].assetId);
});

test("an OBJ model brings its material, laid on as it was", async () => {
  const { uri } = JSON.parse(readFileSync("leaves.gltf", "utf8")).images[0];
  const files = {
    "a.png": Buffer.from(uri.split(",")[1], "base64"),
    "a.mtl": "newmtl m\nKd 0.5 0.25 1\nmap_Kd -s 2 4 -o 0 0.5 a.png\n",
    "a.obj": "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.25\nusemtl m\nf 1/1 2/1 3/1\n",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const { scene, parser } = await load("--asset", `oak=${join(folder, "a.obj")}`);
  const required = ["EXT_mesh_gpu_instancing", "KHR_texture_transform"];
  assert.deepEqual(parser.json.extensionsRequired, required);
  const [mesh] = named(named(scene, "trees")[0], "oak");
  assert.ok(mesh instanceof THREE.Mesh);
  const { color, map } = mesh.material;
  assertClose(color.toArray(), [0.5, 0.25, 1]);
  map.updateMatrix();
  const uv = new THREE.Vector2().fromArray(mesh.geometry.attributes.uv.array);
  assertClose(uv.applyMatrix3(map.matrix).toArray(), [1, 1 - 1.5]);
});

test("empty outputs give a valid file", async () => {
  const { scene } = await load("--output", "nothing", "--output", "nobody", "--output", "answer");
  assert.deepEqual(
    scene.children.map((child) => child.children.length),
    [0, 0, 0],
  );
});
