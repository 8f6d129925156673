import { disposed, EXTRA_KEYS, known, LIMIT_KEYS, texts } from "./checks.js";
import { invalid, PcgError } from "./errors.js";
import type { Graph } from "./graph.js";
import { native } from "./module.js";
import { Cooked, type CookedData } from "./results.js";
import { Engine as NativeEngine, Session as NativeSession, Request } from "./wasm/engine.js";

export interface Limits {
  /** The most elements that one node may make. */
  maxElements?: number;
  /** The most bytes that one engine may hold. By default, 2 GiB. */
  maxMemory?: number;
}

export interface Extras {
  /** Whether to make meshes ready to draw. By default, yes. */
  meshes?: boolean;
  /** Whether to work out the digest. By default, no. */
  digest?: boolean;
}

export interface NodeReport {
  id: string;
  type: string;
  cached: boolean;
  milliseconds: number;
}

export interface CookOptions extends Extras {
  /** The outputs to cook. By default, all. */
  outputs?: string[];
  /** Called as each node finishes. */
  onProgress?: (node: NodeReport) => void;
  /** Aborting it fails the cook with the kind "cancelled". On one thread that is seen after each node. */
  signal?: AbortSignal;
}

/** @internal */
export function cancelled(): PcgError {
  return new PcgError({ kind: "cancelled", message: "the work was cancelled" });
}

/** @internal */
export function engineOf({ maxElements, maxMemory }: Limits): NativeEngine {
  for (const limit of [maxElements, maxMemory]) {
    if (!((limit ?? 1) >= 1)) throw invalid(`a limit must be at least 1, not ${limit}`);
  }
  return native(() => new NativeEngine(maxElements, maxMemory));
}

/** @internal */
export function checked(options: CookOptions): CookOptions {
  known("the options", options, ["outputs", "onProgress", "signal", ...EXTRA_KEYS]);
  return { ...options, outputs: options.outputs && texts("outputs", options.outputs) };
}

/** @internal */
export function cookWith(options: CookOptions, cook: (request: Request) => object): CookedData {
  const { outputs, meshes = true, digest = false, onProgress, signal } = checked(options);
  if (signal?.aborted) throw cancelled();
  const listener = (node: NodeReport) => {
    onProgress?.(node);
    if (signal?.aborted) throw cancelled();
  };
  const progress = onProgress && listener;
  return native(() => cook(new Request(outputs, meshes, digest, progress))) as CookedData;
}

/** Cooks on the calling thread, which waits. On a page, use a `BackgroundSession`. */
export class Engine {
  readonly #limits: Limits;
  #made: NativeEngine | undefined;

  constructor(limits: Limits = {}) {
    this.#limits = { ...known("the limits", limits, LIMIT_KEYS) };
  }

  /** It is made when it is first used, as by then a graph has started the module. */
  get #handle(): NativeEngine {
    this.#made ??= engineOf(this.#limits);
    return this.#made;
  }

  cook(graph: Graph, options: CookOptions = {}): Cooked {
    return new Cooked(cookWith(options, (request) => this.#handle.cook(graph.handle, request)));
  }

  /** Starts a session that follows a graph's edits. */
  session(graph: Graph): Session {
    let handle: NativeSession | undefined = native(() => new NativeSession(this.#handle));
    const cook = (request: Request) => {
      if (!handle) throw disposed("Session");
      return handle.cook(graph.handle, request);
    };
    return {
      graph,
      cook: (options = {}) => new Cooked(cookWith(options, cook)),
      dispose() {
        handle?.free();
        handle = undefined;
      },
    };
  }

  /** Frees its buffers now, and not when it is collected. */
  dispose(): void {
    this.#made?.free();
    this.#made = undefined;
  }
}

/** Each node's last result, so that a cook redoes only what an edit has reached. */
export interface Session {
  readonly graph: Graph;
  cook(options?: CookOptions): Cooked;
  /** Frees those results. */
  dispose(): void;
}
