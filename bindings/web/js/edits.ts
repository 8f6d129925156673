import type { Source } from "./files.js";
import { type GeometryInput, type ImageInput, imageOf, itemsOf, type Value } from "./inputs.js";
import { native } from "./module.js";
import { open } from "./pack.js";
import { Graph } from "./wasm/engine.js";

/** One change to a graph, as data, so that a worker can make it too. */
export type Edit =
  | ["set" | "addParam", string, Value]
  | ["setInput", string, GeometryInput | GeometryInput[]]
  | ["setImage", string, ImageInput]
  | ["removeNode" | "removeOutput", string]
  | ["addNode" | "addPrimitive", string, string]
  | ["addOutput", string, string, string]
  | ["connect" | "disconnect", string, string, string, string];

export function openGraph(source: Source): Graph {
  const { path } = source;
  return open(source, (pack) => (path === undefined ? new Graph(pack) : Graph.load(pack, path)));
}

export function apply(graph: Graph, edit: Edit): void {
  native(() => {
    if (edit[0] === "setInput") return graph.setInput(edit[1], itemsOf(edit[2]));
    if (edit[0] === "setImage") return graph.setImage(edit[1], imageOf(edit[2]));
    const [method, ...parts] = edit;
    Reflect.apply(graph[method], graph, parts);
  });
}

/** The edits that a graph has had, each with a number that only rises. */
export class History {
  #entries: { number: number; edit: Edit }[] = [];
  #count = 0;

  /** A setting replaces earlier ones of its address, so turning a knob does not fill memory. */
  add(edit: Edit): void {
    const isReplaced = (old: Edit) =>
      old[0] === edit[0] &&
      (old[1] === edit[1] || (edit[0] === "set" && old[1].startsWith(`${edit[1]}.`)));
    // An image is checked against the paths that were set before it.
    const commutes = ([method]: Edit) =>
      method.startsWith("set") && !(method === "setImage" && edit[0] === "set");
    const from = this.#entries.findLastIndex((it) => !commutes(it.edit)) + 1;
    const stays = (it: { edit: Edit }, place: number) => place < from || !isReplaced(it.edit);
    this.#entries = [...this.#entries.filter(stays), { number: ++this.#count, edit }];
  }

  /** The present state. Later edits leave it as it is. */
  get entries(): readonly { number: number; edit: Edit }[] {
    return this.#entries;
  }
}
