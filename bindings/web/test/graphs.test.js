import assert from "node:assert/strict";
import { test } from "node:test";
import { BackgroundSession, Engine, Graph, numbers, strings } from "pcg-engine";
import { camp, fires, ROOT } from "./fixtures.js";

const engine = new Engine();
const digest = (graph) => engine.cook(graph, { digest: true }).digest;

function passedThrough(geometry) {
  const graph = new Graph().addNode("in", "dataInput").addOutput("out", ["in", "out"]);
  return engine.cook(graph.setInput("in", geometry)).geometry("out");
}

test("a graph takes geometry and an image, and gives matrices", async () => {
  const graph = (await camp()).set("grow.value", "[2, 3, 4] * $size");
  graph.setImage("ground.r8", { width: 2, height: 2, data: Uint8Array.of(1, 2, 3, 4) });
  const [{ assetId, transforms, channels }] = engine.cook(graph).instances("tents");
  assert.deepEqual(
    [...transforms.slice(0, 16)],
    [2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 10, 4, 20, 1],
  );
  assert.deepEqual([assetId, new Set(channels.ids).size], ["tent", 2]);
});

test("geometry comes back as it went in", () => {
  const positions = Float32Array.of(0, 7, 0, 0, 7, 1, 1, 7, 1, 1, 7, 0);
  const [pair, kind] = [Int32Array.of(1, -2, 3, -4, 5, -6, 7, -8), ["a", "été", "", "a"]];
  const attributes = { pair: { values: pair, size: 2 }, kind };
  const { points, mesh } = passedThrough({ positions, polygons: [[0, 1, 2, 3]], attributes });
  assert.deepEqual([numbers(points, "P"), numbers(points, "pair")], [positions, pair]);
  assert.deepEqual([strings(points, "kind"), mesh[0].indices.length], [kind, 6]);
});

test("wrong arguments are errors, and change nothing", async () => {
  const graph = await camp();
  const before = digest(graph);
  for (const [edit, message] of [
    [() => graph.set("$size", undefined), /a value is/],
    [() => graph.set(5, 1), /must be a string/],
    [() => graph.set("$size", [1, "a"]), /only numbers/],
    [() => graph.connect("fires", "name"), /a pin, which is/],
    [() => graph.setInput("fires", { positions: [0, 0, 0] }), /Float32Array/],
    [() => graph.setInput("fires", { ...fires(1, 2, 3), indices: [0] }), /unknown key "indices"/],
    [() => graph.setInput("fires", { ...fires(1, 2, 3), polygons: [0, 0, 0] }), /each polygon/],
    [() => graph.setInput("fires", { ...fires(1, 2, 3), tags: "tree" }), /tags must be/],
    [() => graph.setImage("a.png", { width: 1, height: 1, data: Uint8Array.of(1) }), /ground.r8/],
    [() => engine.cook(graph, { output: ["tents"] }), /unknown key "output"/],
    [() => graph.setInput("fires", fires(1, 2)), /tuples of 3/],
    [() => graph.setInput("fires", { ...fires(1, 2, 3), triangles: [0, 0, -1] }), /whole number/],
    [() => graph.setImage("ground.r8", { width: 1.5, height: 1, data: Uint8Array.of(1) }), /width/],
  ]) {
    assert.throws(edit, { name: "PcgError", message });
  }
  assert.equal(digest(graph.set("grow.value", Float32Array.of(1, 1, 1))), before);
  graph.dispose();
  assert.throws(() => digest(graph), { name: "PcgError", message: /disposed/ });
});

test("errors and warnings come whole, from a worker too", async () => {
  const text = '{"formatVersion": 1, "seed": 1,\n"nodes": [{"id": "a", "type": "pointGird"}]}';
  assert.throws(() => Graph.fromJson(text), {
    kind: "invalid",
    node: "a",
    line: 2,
    suggestion: "pointGrid",
  });
  await assert.rejects(Graph.load("nowhere/forest.json"), { kind: "io", message: /forest.json/ });

  const graph = new Graph().addNode("loose", "dataInput").addOutput("out", ["loose", "out"]);
  const session = new BackgroundSession(graph, { maxElements: 10 });
  const { warnings } = await session.cook();
  assert.deepEqual(warnings, engine.cook(graph).warnings);
  assert.deepEqual([warnings[0].code, warnings[0].node], ["unbound-input", "loose"]);
  graph.addNode("grid", "pointGrid").addOutput("grid", ["grid", "out"]);
  await assert.rejects(session.cook(), { name: "PcgError", kind: "limit", node: "grid" });
});

test("what is too large or too deep for 32 bits is refused, and the engine goes on", async () => {
  const graph = new Graph().addNode("grid", "pointGrid").addOutput("grid", ["grid", "out"]);
  for (const [x, z] of [
    [65536, 65536],
    [65537, 65536],
  ]) {
    graph.set("grid.countX", x).set("grid.countZ", z);
    assert.throws(() => engine.cook(graph), { kind: "limit" });
  }
  graph.set("grid.countX", 256).set("grid.countZ", 256).addNode("copies", "copyToPoints");
  for (const pin of ["source", "target"]) graph.connect(["grid", "out"], ["copies", pin]);
  assert.throws(() => engine.cook(graph.addOutput("all", ["copies", "out"])), { kind: "limit" });
  const image = { width: 65536, height: 65537, data: new Uint8Array(65536) };
  assert.throws(() => graph.setImage("wrapped.png", image), { message: /65536/ });
  const nested = (depth) => `${"abs(".repeat(depth)}2${")".repeat(depth)}`;
  const deep = await camp();
  assert.equal(digest(deep.set("grow.value", nested(250))), digest(deep.set("grow.value", 2)));
  assert.throws(() => deep.set("grow.value", nested(5000)), { kind: "limit" });
  assert.throws(() => Graph.fromJson("[".repeat(100000)), { kind: "limit" });
});

for (const where of ["here", "on a worker"]) {
  test(`a session ${where} recooks what an edit reaches`, async () => {
    const graph = await camp();
    const session = where === "here" ? engine.session(graph) : new BackgroundSession(graph);
    await session.cook();
    const cooked = [];
    const onProgress = (node) => node.cached || cooked.push(node.id);
    graph.set("$size", 4).set("$size", 5);
    const [again, expected] = [session.cook({ digest: true, onProgress }), digest(graph)];
    graph.set("$size", 6);
    assert.deepEqual([(await again).digest, cooked], [expected, ["grow", "tents"]]);
    assert.equal((await session.cook({ digest: true })).digest, digest(graph));
    session.dispose();
  });
}

test("a cook here stops after the node at which it is aborted", async () => {
  const session = engine.session(await Graph.load(new URL("graphs/forest.json", ROOT)));
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort() };
  assert.throws(() => session.cook(options), { kind: "cancelled" });
  const { nodesCached, nodesCooked } = session.cook();
  assert.ok(nodesCached > 0 && nodesCooked > 0);
});

test("a worker's cook stops at once, and the next has all the edits", async () => {
  const graph = (await camp()).addNode("many", "pointScatterInBounds").set("many.count", 3e7);
  const noises = Array.from(
    { length: 99 },
    (_, it) => `fbm(worleyNoise, { octaves: 8, seed: ${it} })`,
  );
  graph.addNode("slow", "filterByExpression").set("slow.predicate", `${noises.join(" + ")} < 0`);
  graph.connect(["many", "out"], ["slow", "in"]).addOutput("hours", ["slow", "out"]);
  const [session, stop] = [new BackgroundSession(graph), new AbortController()];
  const onProgress = (node) => node.id === "tents" && stop.abort();
  await assert.rejects(session.cook({ signal: stop.signal, onProgress }), { kind: "cancelled" });
  graph.removeNode("slow");
  assert.equal((await session.cook({ digest: true })).digest, digest(graph));
});
