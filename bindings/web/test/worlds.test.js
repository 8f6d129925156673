import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Engine, World } from "pcg-engine";
import { fromBufferGeometry, fromCurve, SceneBuilder, WorldGroup } from "pcg-engine/three";
import * as THREE from "three";
import { camp, fires, fixture, ROOT } from "./fixtures.js";

const PLAYERS = [[0, 0, 0], new THREE.Vector3(1000, 0, 0)];
const tents = (events) => events.flatMap((it) => it.cooked.instances("tents"));

test("a world follows two viewers, and recooks only what an edit reaches", async () => {
  const world = await World.load(fixture("camp.world.json"), { workers: 3, set: { $size: 2 } });
  world.setInput("camps", "fires", fires());
  const events = world.poll(...PLAYERS);
  while (!world.settled) events.push(...(await setTimeout(1).then(() => world.poll(...PLAYERS))));
  assert.deepEqual(new Set(events.map((it) => it.cell.key)), world.cellsToDraw());
  const changed = async (edit) => {
    await edit;
    return world.update(PLAYERS);
  };

  const lit = await changed(world.setInput("camps", "fires", fires(1000, 0, 20)));
  assert.deepEqual([lit.map((it) => it.cell.coord), tents(lit)[0].transforms[0]], [[[15, 0]], 2]);
  const hole = { width: 1, height: 1, data: Uint8Array.of(10) };
  const dug = await changed(world.patchImage("ground.r8", [1, 1], hole));
  assert.deepEqual([dug.length, tents(dug)[0].transforms[13]], [1, 10]);
  const grown = await changed(world.setParam("size", 3));
  assert.deepEqual([grown.length, tents(grown)[0].transforms[0]], [events.length, 3]);
  const struck = await changed(world.removeInstances(tents(grown)[0].channels.ids));
  assert.deepEqual([struck.length, tents(struck).filter((it) => it.count)], [1, []]);

  await assert.rejects(world.setParam("sise", 1), { suggestion: "size" });
  const [failure] = await changed(world.set("camps", "grow.value", "@missing"));
  assert.deepEqual([failure.kind, failure.error.node], ["failed", "grow"]);
  await assert.rejects(world.update([[9, 0, 9]], { signal: AbortSignal.abort() }), {
    kind: "cancelled",
  });
  world.dispose();
  assert.throws(() => world.poll(...PLAYERS), { message: /disposed/ });
});

test("a world starts with vectors and typed arrays, as its edits take them", async () => {
  const set = {
    "grow.value": new THREE.Vector3(2, 3, 4),
    "camps:ground.boundsMax": Float32Array.of(64, 510, 64),
  };
  const world = await World.load(fixture("camp.world.json"), { workers: 1, set });
  await world.setInput("camps", "fires", fires(1, 0, 1));
  const [{ transforms }] = tents(await world.update([[0, 0, 0]])).filter((it) => it.count);
  assert.deepEqual([transforms[0], transforms[5], transforms[10], transforms[13]], [2, 3, 4, 128]);
  world.dispose();
});

test("any number of workers gives each cell once, with the same bytes", async () => {
  const cells = async (workers) => {
    const path = new URL("graphs/worlds/highlands.world.json", ROOT);
    const world = await World.load(path, { workers, digest: true, meshes: false });
    const events = await world.update([[40, 0, -70]]);
    world.dispose();
    return events.map((it) => `${it.cell.key} ${it.cooked.digest}`).sort();
  };
  assert.deepEqual(await cells(3), await cells(1));
});

test("a view that the world refuses is an error, and the next is taken", async () => {
  const world = await World.load(new URL("graphs/worlds/circuit.world.json", ROOT), { workers: 2 });
  await assert.rejects(world.update([[0, 0, 0]]), { kind: "world" });
  assert.ok((await world.update([{ x: 0, y: 0, z: 0, arc: 5 }])).length > 10);
  world.dispose();
});

test("the adapter places instances, and frees what is its own and no more", async () => {
  const [graph, tent] = [await camp(), new THREE.Mesh(new THREE.BoxGeometry())];
  const line = new THREE.LineCurve3(new THREE.Vector3(), new THREE.Vector3(8, 0, 0));
  graph.setInput("fires", { ...fromCurve(line, 4), standardAttributes: true });
  graph.addNode("box", "dataInput").setInput("box", fromBufferGeometry(tent.geometry));
  const builder = new SceneBuilder({ assets: { tent } });
  const group = builder.build(new Engine().cook(graph.addOutput("box", ["box", "out"])));
  const [instances, box] = group.children;
  const last = new THREE.Matrix4();
  instances.getMatrixAt(4, last);
  assert.deepEqual(
    [instances.count, last.elements.slice(12), box.geometry.index.count],
    [5, [8, 64, 0, 1], 36],
  );
  assert.ok(instances.boundingSphere.containsPoint(new THREE.Vector3(8.5, 64.5, 0.5)));

  const freed = [];
  for (const [name, it] of Object.entries({ instances, box: box.geometry, tent: tent.geometry })) {
    it.addEventListener("dispose", () => freed.push(name));
  }
  builder.free(group);
  assert.deepEqual(freed, ["instances", "box"]);
});

test("a world's group has a child for each stored cell", async () => {
  const world = await World.load(fixture("camp.world.json"), { workers: 1 });
  const group = new WorldGroup(world);
  await world.setInput("camps", "fires", fires(1, 0, 1));
  group.show(await world.update([[0, 0, 0]]));
  assert.equal(group.getObjectByName("tents").count, 1);
  group.show(await world.update([[900, 0, 0]]));
  assert.deepEqual(
    [group.getObjectByName("tents"), group.children.length],
    [undefined, world.cellsToDraw().size],
  );
  group.dispose();
});
