import { Group } from "three";
import type { PcgError, Warning } from "../errors.js";
import type { Cell, Viewer, World, WorldEvent } from "../world.js";
import { SceneBuilder, type SceneOptions } from "./scene.js";

export interface WorldGroupOptions extends SceneOptions {
  /** Called for each cell that has been built, as to turn its shadows on. */
  onCell?: (group: Group, cell: Cell) => void;
  /** By default, these go to the console. */
  onError?: (error: PcgError) => void;
  onWarning?: (warning: Warning) => void;
}

/** A streaming world in a scene: one child for each cell, which is freed when that is evicted. */
export class WorldGroup extends Group {
  readonly world: World;
  readonly #options: WorldGroupOptions;
  readonly #builder: SceneBuilder;
  readonly #cells = new Map<string, Group>();

  constructor(world: World, options: WorldGroupOptions = {}) {
    super();
    this.world = world;
    this.#options = options;
    this.#builder = new SceneBuilder(options);
  }

  /** Call it in each frame, with positions in this group's own frame. It never waits. */
  follow(...viewers: Viewer[]): void {
    this.show(this.world.poll(...viewers));
  }

  /** Shows events that you have taken yourself, such as those of `World.update`. */
  show(events: WorldEvent[]): void {
    const { onCell, onError = console.error, onWarning = warn } = this.#options;
    for (const event of events) {
      if (event.kind === "failed") {
        onError(event.error);
        continue;
      }
      const old = this.#cells.get(event.cell.key);
      if (old) this.#builder.free(old);
      this.#cells.delete(event.cell.key);
      if (event.kind === "ready") {
        const group = this.#builder.build(event.cooked);
        group.userData.cell = event.cell;
        this.#cells.set(event.cell.key, group);
        this.add(group);
        onCell?.(group, event.cell);
      }
    }
    for (const warning of this.world.takeWarnings()) onWarning(warning);
    if (!events.length) return;
    const drawn = this.world.cellsToDraw(this.#cells.keys());
    for (const [key, group] of this.#cells) group.visible = drawn.has(key);
  }

  /** Frees every cell, and stops the world. */
  dispose(): void {
    for (const group of this.#cells.values()) this.#builder.free(group);
    this.#cells.clear();
    this.#builder.dispose();
    this.world.dispose();
    this.removeFromParent();
  }
}

function warn({ message, fix, code }: Warning): void {
  console.warn(`${message}; ${fix} [${code}]`);
}
