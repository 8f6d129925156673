import { unlessAborted } from "./background.js";
import { openBlueprint } from "./blueprint.js";
import { disposed, EXTRA_KEYS, known, LIMIT_KEYS, LOAD_KEYS, list, text, whole } from "./checks.js";
import { cancelled, type Extras, type Limits } from "./engine.js";
import { invalid, PcgError, type Warning } from "./errors.js";
import { type Files, gather, type LoadOptions, type Source, sourceOf } from "./files.js";
import { type GeometryInput, type ImageInput, plain, type Value } from "./inputs.js";
import { init, native } from "./module.js";
import { probing } from "./pack.js";
import { Cooked } from "./results.js";
import { Blueprint } from "./wasm/engine.js";
import { Peer } from "./workers/peer.js";
import type { CellReport, WorldEdit, WorldReport } from "./workers/protocol.js";

export interface Cell {
  /** The same for as long as the world lives, and no other cell's. */
  key: string;
  level: string;
  coord: number[];
  origin: [number, number, number];
}

export type WorldEvent =
  /** A cell has been cooked, perhaps in place of what it had. These are the outputs to draw. */
  | { kind: "ready"; cell: Cell; cooked: Cooked }
  | { kind: "evicted"; cell: Cell }
  /** A cell failed, or with no `coord` a whole level. It is tried again after an edit. */
  | { kind: "failed"; level: string; coord: number[] | undefined; error: PcgError };

/** A position, such as a three.js vector. `arc` is the distance along the path, for path levels. */
export type Viewer = [number, number, number] | { x: number; y: number; z: number; arc?: number };

export interface WorldOptions extends Extras, Limits {
  /** How many workers cook. By default one for each core but the page's, and at most 4. */
  workers?: number;
  /** Values to start with, by the addresses that `pcg stream --set` takes. */
  set?: Record<string, Value>;
}

export interface WorldDescription {
  seed: number;
  title: string | null;
  description: string | null;
  levels: {
    name: string;
    /** Null for an unbounded level. */
    cellSize: number | null;
    generationRadius: number | null;
    replaces: string | null;
    outputs: string[];
  }[];
  params: {
    name: string;
    value: Value;
    min: number | null;
    max: number | null;
    description: string | null;
  }[];
}

function flatten(viewers: Viewer[]): Float64Array {
  const one = (viewer: Viewer) => {
    const { x, y, z, arc } = Array.isArray(viewer)
      ? { x: viewer[0], y: viewer[1], z: viewer[2], arc: undefined }
      : (viewer ?? {});
    if (![x, y, z, arc ?? 0].every(Number.isFinite)) {
      throw invalid("a viewer is [x, y, z] or { x, y, z, arc }, in finite numbers");
    }
    return [x, y, z, arc ?? Number.NaN];
  };
  if (!list("the viewers", viewers).length) throw invalid("there must be at least one viewer");
  return Float64Array.from(viewers.flatMap(one));
}

/** The cells that are near some viewers. Workers cook them, each its own share. */
export class World {
  readonly #blueprint: Blueprint;
  readonly #shares: { peer: Peer; report?: WorldReport }[] = [];
  readonly #stored = new Set<string>();
  /** Shares can meet the same warning, or the same failure before an edit, and each is told once. */
  readonly #told = { warnings: new Set<string>(), failures: new Set<string>() };
  #events: WorldEvent[] = [];
  #warnings: Warning[] = [];
  #error: PcgError | undefined;
  #isDisposed = false;
  #view = "";
  #turn = 0;
  /** The turn at which an error was last thrown. Other shares may still report the same one. */
  #thrownAt = 0;
  #listeners: (() => void)[] = [];

  /** Fetches a world file and those that it names. In Node, a string is a path on the disk. */
  static async load(location: string | URL, options: WorldOptions & LoadOptions = {}) {
    await init();
    return World.#start(await gather(location, options, probing(Blueprint.load)), options);
  }

  /** Makes a world of files that you have, of which `path` is the world file. */
  static async fromFiles(path: string, files: Files, options: WorldOptions = {}) {
    await init();
    return World.#start(sourceOf(text("a path", path), files), options);
  }

  static async #start(source: Source, options: WorldOptions): Promise<World> {
    known("the options", options, ["workers", "set", ...EXTRA_KEYS, ...LIMIT_KEYS, ...LOAD_KEYS]);
    const cores = globalThis.navigator?.hardwareConcurrency ?? 3;
    const { workers = Math.max(1, Math.min(4, cores - 1)) } = options;
    if (!whole("workers", workers) || workers > 64) throw invalid("a world has 1 to 64 workers");
    const given = Object.entries(options.set ?? {});
    const set = Object.fromEntries(given.map(([address, value]) => [address, plain(value)]));
    const { meshes, digest, maxElements, maxMemory } = options;
    const setup = { source, set, meshes, digest, maxElements, maxMemory };
    const world = new World(source, set, workers);
    const open = ({ peer }: { peer: Peer }, index: number) =>
      peer.call("openWorld", { ...setup, share: [index, workers] });
    try {
      await Promise.all(world.#shares.map(open));
    } catch (error) {
      world.dispose();
      throw error;
    }
    return world;
  }

  private constructor(source: Source, set: Record<string, Value>, workers: number) {
    this.#blueprint = openBlueprint(source, set);
    this.#warn(JSON.parse(native(() => this.#blueprint.warnings())));
    for (let index = 0; index < workers; index++) {
      const peer = new Peer(
        (news) => "world" in news && this.#hear(index, news.world),
        (error) => this.#fail(error),
      );
      this.#shares.push({ peer });
    }
  }

  #hear(index: number, report: WorldReport): void {
    const share = this.#shares[index];
    share.report = { ...report, events: [] };
    share.peer.hold(!report.settled || report.turn < this.#turn);
    this.#warn(report.warnings);
    for (const event of report.events) this.#queue(event);
    if (report.error && report.turn > this.#thrownAt) this.#fail(new PcgError(report.error));
    else if (this.settled) this.#notify();
  }

  #queue(event: CellReport): void {
    if (event.kind === "ready") this.#events.push({ ...event, cooked: new Cooked(event.cooked) });
    else if (event.kind === "evicted") this.#events.push(event);
    else if (isNew(this.#told.failures, event.error.message)) {
      this.#events.push({ ...event, error: new PcgError(event.error) });
    }
  }

  #warn(warnings: Warning[]): void {
    const key = (it: Warning) => JSON.stringify([it.code, it.level, it.node, it.file]);
    const news = warnings.filter((it) => !this.#told.warnings.has(key(it)));
    for (const warning of news) this.#told.warnings.add(key(warning));
    this.#warnings.push(...news);
  }

  #fail(error: PcgError): void {
    this.#error ??= error;
    this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners.splice(0)) listener();
  }

  #ask<T>(call: (peer: Peer, turn: number) => Promise<T>): Promise<T[]> {
    const turn = ++this.#turn;
    for (const { peer } of this.#shares) peer.hold(true);
    return Promise.all(this.#shares.map(({ peer }) => call(peer, turn)));
  }

  #look(viewers: Float64Array | null): void {
    if (this.#isDisposed) throw disposed("World");
    if (String(viewers) === this.#view) return;
    this.#view = String(viewers);
    this.#ask((peer, turn) => peer.call("look", turn, viewers)).catch((it) => this.#fail(it));
  }

  #take(): WorldEvent[] {
    const error = this.#shares.find(({ peer }) => peer.ended)?.peer.ended ?? this.#error;
    this.#error = undefined;
    if (error) {
      this.#view = "";
      this.#thrownAt = this.#turn;
      throw error;
    }
    const events = this.#events.splice(0);
    for (const event of events) {
      if (event.kind === "ready") this.#stored.add(event.cell.key);
      if (event.kind === "evicted") this.#stored.delete(event.cell.key);
    }
    return events;
  }

  /** For each frame: says where the viewers are, and returns at once with what has happened since. */
  poll(...viewers: Viewer[]): WorldEvent[] {
    this.#look(flatten(viewers));
    return this.#take();
  }

  /** For a loading screen: waits until every wanted cell is ready. Aborting it stops the cooking. An
   * event goes to one call only, and the latest call's viewers count. */
  async update(viewers: Viewer[], { signal }: { signal?: AbortSignal } = {}) {
    this.#look(flatten(viewers));
    if (!this.settled && !this.#error) {
      const settling = new Promise<void>((resolve) => this.#listeners.push(resolve));
      await unlessAborted(settling, signal).catch((error) => {
        this.#look(null);
        throw error;
      });
    }
    return this.#take();
  }

  /** Whether the workers have no more to do for the latest view and edits. */
  get settled(): boolean {
    return this.#shares.every(({ report }) => report?.settled && report.turn === this.#turn);
  }

  /** About how many wanted cells are missing or stale. */
  get pending(): number {
    return this.#shares.reduce((sum, { report }) => sum + (report?.pending ?? 0), 0);
  }

  /** The workers' WebAssembly memory, which grows to the most that they have needed. */
  get memoryBytes(): number {
    return this.#shares.reduce((sum, { report }) => sum + (report?.memoryBytes ?? 0), 0);
  }

  /** The warnings of its files and cells that have not been taken yet. Each comes once. */
  takeWarnings(): Warning[] {
    return this.#warnings.splice(0);
  }

  /**
   * The keys of the cells that show each place once, where a level replaces a coarser one. They are
   * chosen from `keys`, or else from all the cells that events have brought.
   */
  cellsToDraw(keys: Iterable<string> = this.#stored): Set<string> {
    return new Set(native(() => this.#blueprint.cellsToDraw([...keys])));
  }

  /** Its levels and params, as it was loaded. */
  describe(): WorldDescription {
    return JSON.parse(native(() => this.#blueprint.describe()));
  }

  /** The edit is copied at once. Its promise says whether it was accepted, not that cells are cooked. */
  async #edit(...edit: WorldEdit): Promise<void> {
    if (this.#isDisposed) throw disposed("World");
    const copy = structuredClone(edit);
    this.#told.failures.clear();
    await this.#ask((peer, turn) => peer.call("editWorld", turn, copy));
  }

  /** Sets one of the world's params, named without a `$`. */
  setParam(name: string, value: Value): Promise<void> {
    return this.#edit("setParam", text("a name", name), plain(value));
  }

  /** Sets an address of one level's graph. */
  set(level: string, address: string, value: Value): Promise<void> {
    return this.#edit("set", text("a level", level), text("an address", address), plain(value));
  }

  /** Replaces what a level's `dataInput` node has. With a reach, only cells whose parts change recook. */
  setInput(level: string, node: string, geometry: GeometryInput | GeometryInput[]): Promise<void> {
    return this.#edit("setInput", text("a level", level), text("a node", node), geometry);
  }

  /** Replaces an image. `path` is relative to the world file, or as a `sampleImage` node has it. */
  setImage(path: string, { width, height, data }: ImageInput): Promise<void> {
    return this.#edit("setImage", text("a path", path), { width, height, data });
  }

  /** Replaces a rectangle of an image, from a column and a row on. */
  patchImage(path: string, [column, row]: [number, number], patch: ImageInput): Promise<void> {
    const { width, height, data } = patch;
    const corner = [whole("a column", column), whole("a row", row)] as const;
    return this.#edit("patchImage", text("a path", path), ...corner, { width, height, data });
  }

  /** Takes instances out by their ids, for good. Their cells are ready again, with no cook. */
  removeInstances(ids: Iterable<bigint>): Promise<void> {
    return this.#edit("removeInstances", BigUint64Array.from(ids));
  }

  /** Stops the workers at once. */
  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    for (const { peer } of this.#shares) peer.end(cancelled());
    this.#fail(cancelled());
    this.#events = [];
    this.#blueprint.free();
  }
}

function isNew(seen: Set<string>, key: string): boolean {
  return !seen.has(key) && Boolean(seen.add(key));
}
