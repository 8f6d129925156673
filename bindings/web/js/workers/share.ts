import { openBlueprint } from "../blueprint.js";
import { engineOf } from "../engine.js";
import { reportOf } from "../errors.js";
import { imageOf, itemsOf } from "../inputs.js";
import { memoryBytes, native } from "../module.js";
import { World } from "../wasm/engine.js";
import { post } from "./port.js";
import type { WorldEdit, WorldReport, WorldSetup } from "./protocol.js";

/** A worker starts cells for this long, and then hands them over and looks for a newer view. */
const SLICE_MILLISECONDS = 8;

/** One worker's share of a world. It cooks until it has all that the latest view wants. */
export class Share {
  readonly #world: World;
  #viewers: Float64Array | null = null;
  #turn = 0;
  #isDue = false;
  /** Browsers slow timers down, but not messages. Node's ports would starve each other. */
  readonly #later: () => void;

  constructor({ source, set, share, meshes = true, digest = false, ...limits }: WorldSetup) {
    const [engine, blueprint] = [engineOf(limits), openBlueprint(source, set)];
    this.#world = native(() => new World(engine, blueprint, ...share, meshes, digest));
    if (typeof setImmediate === "function") {
      this.#later = () => setImmediate(() => this.#slice());
    } else {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => this.#slice();
      this.#later = () => port2.postMessage(0);
    }
  }

  look(turn: number, viewers: Float64Array | null): void {
    this.#viewers = viewers;
    this.#wake(turn);
  }

  edit(turn: number, edit: WorldEdit): void {
    this.#wake(turn);
    const world = this.#world;
    native(() => {
      if (edit[0] === "setInput") return world.setInput(edit[1], edit[2], itemsOf(edit[3]));
      if (edit[0] === "setImage") return world.setImage(edit[1], imageOf(edit[2]));
      if (edit[0] === "patchImage") {
        return world.patchImage(edit[1], edit[2], edit[3], imageOf(edit[4]));
      }
      const [method, ...parts] = edit;
      Reflect.apply(world[method], world, parts);
    });
  }

  #wake(turn: number): void {
    this.#turn = turn;
    if (!this.#isDue) this.#later();
    this.#isDue = true;
  }

  #slice(): void {
    this.#isDue = false;
    const report = { settled: true, pending: 0, events: [], warnings: [], ...this.#update() };
    post({ world: { ...report, turn: this.#turn, memoryBytes: memoryBytes() } });
    if (!report.settled) this.#wake(this.#turn);
  }

  #update(): Partial<WorldReport> {
    const viewers = this.#viewers;
    if (!viewers) return {};
    try {
      const update = native(() => this.#world.update(viewers, SLICE_MILLISECONDS)) as WorldReport;
      for (const event of update.events) {
        if (event.kind === "failed") event.error = reportOf(event.error);
      }
      return update;
    } catch (thrown) {
      return { error: reportOf(thrown) };
    }
  }
}
