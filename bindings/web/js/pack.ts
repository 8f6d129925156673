import type { Probe, Source } from "./files.js";
import { native } from "./module.js";
import { Pack } from "./wasm/engine.js";

/** Opens a document from its files. */
export function open<T>(source: Source, load: (pack: Pack) => T): T {
  return native(() => {
    const pack = new Pack();
    try {
      for (const [path, bytes] of source.files) pack.insert(path, bytes);
      return load(pack);
    } finally {
      pack.free();
    }
  });
}

interface Loaded {
  files(): string[];
  free(): void;
}

export function probing(load: (pack: Pack, path: string) => Loaded): Probe {
  return (source) =>
    open(source, (pack) => {
      try {
        const loaded = load(pack, source.path ?? "");
        const named = loaded.files();
        loaded.free();
        return { named };
      } catch (error) {
        const missing = pack.takeMissing();
        if (missing === undefined || source.files.has(missing)) throw error;
        return { missing };
      }
    });
}
