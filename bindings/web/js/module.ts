import { guarded, invalid } from "./errors.js";
import { readUrl } from "./files.js";
import instantiate from "./wasm/engine.js";

let starting: Promise<WebAssembly.Module> | undefined;
let memory: WebAssembly.Memory | undefined;

/** Where the `.wasm` file is, or its bytes, or the compiled module. */
export type ModuleSource = URL | BufferSource | WebAssembly.Module;

async function start(source: ModuleSource): Promise<WebAssembly.Module> {
  const bytes = source instanceof URL ? await readUrl(source) : source;
  const module =
    bytes instanceof WebAssembly.Module ? bytes : await WebAssembly.compile(bytes as BufferSource);
  memory = (await instantiate({ module_or_path: module })).memory;
  return module;
}

/** Starts the engine, once. `Graph.load` and `World.load` do so themselves. */
export function init(source?: ModuleSource): Promise<WebAssembly.Module> {
  starting ??= start(source ?? new URL("./wasm/engine_bg.wasm", import.meta.url)).catch((error) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

/** @internal Calls into the module, which must have started. */
export function native<T>(call: () => T): T {
  if (!memory) throw invalid("the engine has not started; await init() first");
  return guarded(call);
}

/** @internal It never shrinks. */
export function memoryBytes(): number {
  return memory?.buffer.byteLength ?? 0;
}
