import { disposed, known, LIMIT_KEYS } from "./checks.js";
import { type CookOptions, cancelled, checked, type Limits, type NodeReport } from "./engine.js";
import { PcgError } from "./errors.js";
import type { Graph } from "./graph.js";
import { Cooked } from "./results.js";
import { Peer } from "./workers/peer.js";

/** @internal Waits for work, unless the signal comes first. */
export async function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  let abort = () => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(cancelled());
  });
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

/** A session on a worker of its own, so that the page never waits. It follows a graph's edits. */
export class BackgroundSession {
  readonly graph: Graph;
  readonly #limits: Limits;
  #worker: { peer: Peer; lastEdit: number } | undefined;
  #onProgress: ((node: NodeReport) => void) | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #isDisposed = false;

  constructor(graph: Graph, limits: Limits = {}) {
    this.graph = graph;
    this.#limits = { ...known("the limits", limits, LIMIT_KEYS) };
  }

  /**
   * Cooks the graph as it is now, after any earlier cooks. Aborting one that has begun stops the
   * worker at once, so the next cook has no cached results.
   */
  async cook(options: CookOptions = {}): Promise<Cooked> {
    if (this.#isDisposed) throw disposed("BackgroundSession");
    const { entries } = this.graph.history;
    const { signal, onProgress, outputs, meshes, digest } = checked(options);
    const run = async () => {
      if (signal?.aborted || this.#isDisposed) throw cancelled();
      this.#onProgress = onProgress;
      const isNew = !this.#worker || this.#worker.peer.ended;
      const worker = isNew || !this.#worker ? this.#start() : this.#worker;
      const edits = entries.filter((it) => it.number > worker.lastEdit).map((it) => it.edit);
      worker.lastEdit = entries.at(-1)?.number ?? 0;
      const [, data] = await unlessAborted(
        Promise.all([
          isNew && worker.peer.call("openSession", this.graph.source, this.#limits),
          worker.peer.call("cook", edits, { outputs, meshes, digest }, Boolean(onProgress)),
        ]),
        signal,
      ).catch((error) => {
        const isSpent = error instanceof PcgError && ["cancelled", "panic"].includes(error.kind);
        if (isSpent) worker.peer.end(error);
        throw error;
      });
      return new Cooked(data);
    };
    const cooked = this.#last.then(run);
    // Only the order is kept, or this would hold on to the result.
    this.#last = Promise.allSettled([cooked]).then(() => {});
    return unlessAborted(cooked, signal);
  }

  #start(): { peer: Peer; lastEdit: number } {
    const peer = new Peer((news) => "node" in news && this.#onProgress?.(news.node));
    this.#worker = { peer, lastEdit: 0 };
    return this.#worker;
  }

  /** Stops the worker, and cancels any cooks. */
  dispose(): void {
    this.#isDisposed = true;
    this.#worker?.peer.end(cancelled());
  }
}
