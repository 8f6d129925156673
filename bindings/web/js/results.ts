import { PcgError, type Warning } from "./errors.js";

export type Plane = Float32Array | Int32Array | Uint32Array;

export interface Attribute {
  name: string;
  type: "f32" | "i32" | "u32" | "bool" | "string";
  /** For each component, a value for every element, or one number that stands for all. */
  components: (Plane | number)[];
  /** For a string attribute, what its numbers stand for. */
  texts: string[] | undefined;
}

/** The elements of one domain. `numbers` and `strings` read it. */
export interface Table {
  count: number;
  attributes: Attribute[];
  /** After an `assignId` node, each element's id. */
  ids: BigUint64Array | undefined;
}

/** What one draw call takes. An array that it lacks is empty. */
export interface MeshPart {
  mode: "triangles" | "lines" | "points";
  positions: Float32Array;
  normals: Float32Array;
  uvs: Float32Array;
  /** Linear RGBA, to multiply by `baseColor`. */
  colors: Float32Array;
  indices: Uint32Array;
  baseColor: [number, number, number, number];
}

export interface Geometry {
  points: Table;
  vertices: Table;
  primitives: Table;
  detail: Table;
  vertexPoints: Uint32Array;
  primitiveStarts: Uint32Array;
  primitiveCounts: Uint32Array;
  /** Its primitives, ready to draw, if it has any and its output is drawn. */
  mesh: MeshPart[] | undefined;
}

/** The instances of one asset. */
export interface Batch {
  assetId: string;
  count: number;
  /** 16 floats for each instance, column by column. */
  transforms: Float32Array;
  channels: Table;
  /** The asset's mesh, if the graph made one and this output is drawn. */
  mesh: MeshPart[] | undefined;
}

export type Item = { tags: string[] } & (
  | { kind: "geometry"; geometry: Geometry }
  | { kind: "instances"; instances: Batch[] }
  | { kind: "value"; value: number | number[] | string | boolean }
);

export interface Output {
  name: string;
  /** False for an asset's own mesh, and for every output of a cook with `meshes: false`. */
  drawn: boolean;
  items: Item[];
}

export interface CookedData {
  outputs: Output[];
  /** What positions are offsets from. It is zero but for a cell in cell space. */
  origin: [number, number, number];
  warnings: Warning[];
  nodesCooked: number;
  nodesCached: number;
  /** What `pcg hash` prints, if the option `digest` asked for it. */
  digest: string | undefined;
}

function named<T extends { name: string }>(what: string, all: T[], name: string): T {
  const found = all.find((it) => it.name === name);
  if (found) return found;
  const choices = all.map((it) => it.name);
  const message = `unknown ${what} ${JSON.stringify(name)}; there are: ${choices.join(", ")}`;
  throw new PcgError({ kind: "invalid", message, choices });
}

function mismatch(what: string, name: string, wanted: string): PcgError {
  const message = `${what} ${JSON.stringify(name)} is not ${wanted}`;
  return new PcgError({ kind: "invalid", message });
}

/** A cook's outputs. They are plain arrays of your own, so there is nothing to free. */
export class Cooked implements CookedData {
  declare readonly outputs: Output[];
  declare readonly origin: [number, number, number];
  declare readonly warnings: Warning[];
  declare readonly nodesCooked: number;
  declare readonly nodesCached: number;
  declare readonly digest: string | undefined;

  constructor(data: CookedData) {
    Object.assign(this, data);
  }

  output(name: string): Item[] {
    return named("output", this.outputs, name).items;
  }

  /** The one geometry of an output. */
  geometry(name: string): Geometry {
    const [item, ...more] = this.output(name);
    if (item?.kind !== "geometry" || more.length) throw mismatch("output", name, "one geometry");
    return item.geometry;
  }

  /** All the batches of an output. */
  instances(name: string): Batch[] {
    return this.output(name).flatMap((item) => {
      if (item.kind !== "instances") throw mismatch("output", name, "instances");
      return item.instances;
    });
  }
}

/** An attribute's numbers as whole tuples, one after another: `numbers(geometry.points, "P")`. */
export function numbers(table: Table, name: string): Plane {
  const { type, components } = named("attribute", table.attributes, name);
  const [first, width] = [components[0], components.length];
  if (width === 1 && typeof first === "object") return first;
  const Kind = type === "f32" ? Float32Array : type === "i32" ? Int32Array : Uint32Array;
  const all = new Kind(table.count * width);
  components.forEach((plane, component) => {
    for (let element = 0; element < table.count; element++) {
      all[element * width + component] = typeof plane === "number" ? plane : plane[element];
    }
  });
  return all;
}

/** A string attribute's values. */
export function strings(table: Table, name: string): string[] {
  const { texts } = named("attribute", table.attributes, name);
  if (!texts) throw mismatch("attribute", name, "strings");
  return Array.from(numbers(table, name), (place) => texts[place]);
}
