import { disposed, known, LOAD_KEYS, list, text, whole } from "./checks.js";
import { apply, type Edit, History, openGraph } from "./edits.js";
import type { Warning } from "./errors.js";
import { type Files, gather, type LoadOptions, type Source, sourceOf } from "./files.js";
import { type GeometryInput, type ImageInput, plain, type Value } from "./inputs.js";
import { init, native } from "./module.js";
import { probing } from "./pack.js";
import { Graph as NativeGraph } from "./wasm/engine.js";

/** A node's id and one of its pins. */
export type Pin = [node: string, pin: string];

function pin(given: Pin): Pin {
  const [node, name] = list("a pin, which is [node, pin],", given);
  return [node, name];
}

/** A value that `Graph.set` can name. */
export interface Address {
  address: string;
  type: string;
  /** A field is given as its text. */
  value: Value;
  /** Whether the author meant it to be turned. */
  exposed: boolean;
  min: number | null;
  max: number | null;
  choices: string[];
  description: string;
}

export interface GraphDescription {
  seed: number;
  title: string | null;
  description: string | null;
  nodes: { id: string; type: string; inputs: string[]; outputs: string[] }[];
  outputs: string[];
  addresses: Address[];
}

/** A graph. Each edit is checked at once, and one that is refused changes nothing. */
export class Graph {
  /** @internal */
  source: Source = { files: new Map() };
  #handle: NativeGraph | undefined = openGraph(this.source);
  /** @internal */
  readonly history = new History();

  /** An empty graph. */
  constructor(seed = 0) {
    if (seed !== 0) this.set("seed", whole("a seed", seed));
  }

  /** @internal */
  get handle(): NativeGraph {
    if (!this.#handle) throw disposed("Graph");
    return this.#handle;
  }

  /** Fetches a graph file and those that it names. In Node, a string is a path on the disk. */
  static async load(location: string | URL, options: LoadOptions = {}): Promise<Graph> {
    known("the options", options, LOAD_KEYS);
    await init();
    return Graph.#of(await gather(location, options, probing(NativeGraph.load)));
  }

  /** Makes a graph of a file's text, and of any files that it names. */
  static fromJson(json: string, files: Files = {}): Graph {
    return Graph.#of(sourceOf("graph.json", { ...files, "graph.json": text("JSON", json) }));
  }

  static #of(source: Source): Graph {
    const [handle, graph] = [openGraph(source), new Graph()];
    graph.dispose();
    graph.#handle = handle;
    return Object.assign(graph, { source });
  }

  #edit(...edit: Edit): this {
    const hasValue = edit[0].startsWith("set") || edit[0] === "addParam";
    for (const name of hasValue ? [edit[1]] : edit) text("a name", name as string);
    const copy = structuredClone(edit);
    apply(this.handle, copy);
    this.history.add(copy);
    return this;
  }

  /** Sets `"seed"`, `"$name"` or `"node.param"`. */
  set(address: string, value: Value): this {
    return this.#edit("set", address, plain(value));
  }

  get(address: string): Value {
    return JSON.parse(native(() => this.handle.get(text("an address", address))));
  }

  /** Binds geometry to a `dataInput` node. It is copied. */
  setInput(node: string, geometry: GeometryInput | GeometryInput[]): this {
    return this.#edit("setInput", node, geometry);
  }

  /** Supplies the pixels of every `sampleImage` node whose `path` is this text. They are copied. */
  setImage(path: string, { width, height, data }: ImageInput): this {
    return this.#edit("setImage", path, { width, height, data });
  }

  /** Adds a node of a type, such as `"pointGrid"`. */
  addNode(id: string, type: string): this {
    return this.#edit("addNode", id, type);
  }

  /** Adds a node that runs a primitive, such as `"shape/ring"`. */
  addPrimitive(id: string, name: string): this {
    return this.#edit("addPrimitive", id, name);
  }

  removeNode(id: string): this {
    return this.#edit("removeNode", id);
  }

  /** Declares a graph param, which fields read as `$name`. */
  addParam(name: string, value: number | Iterable<number>): this {
    return this.#edit("addParam", name, plain(value));
  }

  connect(from: Pin, to: Pin): this {
    return this.#edit("connect", ...pin(from), ...pin(to));
  }

  disconnect(from: Pin, to: Pin): this {
    return this.#edit("disconnect", ...pin(from), ...pin(to));
  }

  addOutput(name: string, from: Pin): this {
    return this.#edit("addOutput", name, ...pin(from));
  }

  removeOutput(name: string): this {
    return this.#edit("removeOutput", name);
  }

  /** Its nodes, outputs and addresses, from which a page can make knobs. */
  describe(): GraphDescription {
    return JSON.parse(native(() => this.handle.describe()));
  }

  /** What is probably not meant, as far as the document alone tells. */
  warnings(): Warning[] {
    return JSON.parse(native(() => this.handle.warnings()));
  }

  /** The text of a graph file. What the host has bound is left out. */
  toJson(): string {
    return native(() => this.handle.toJson());
  }

  /** Frees it now, and not when it is collected. */
  dispose(): void {
    this.#handle?.free();
    this.#handle = undefined;
  }
}
