import type { Source } from "./files.js";
import type { Value } from "./inputs.js";
import { open } from "./pack.js";
import { Blueprint } from "./wasm/engine.js";

/** A world file, with other values at some addresses. */
export function openBlueprint(source: Source, set: Record<string, Value>): Blueprint {
  return open(source, (pack) => {
    const blueprint = Blueprint.load(pack, source.path ?? "");
    for (const [address, value] of Object.entries(set)) blueprint.set(address, value);
    return blueprint;
  });
}
