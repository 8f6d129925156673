import { known, list, text, texts, whole } from "./checks.js";
import { invalid } from "./errors.js";
import { Draft, Image, Items } from "./wasm/engine.js";

/** A param's value. A string may be a field's text, such as `"@P.y > $cut"`, and an object its JSON form. */
export type Value = number | boolean | string | Iterable<number> | string[] | { fn: string };

/** A `Uint8Array` holds booleans. */
export type AttributeValues = Float32Array | Int32Array | Uint32Array | Uint8Array | string[];

export interface AttributeInput {
  values: AttributeValues;
  /** How many numbers each element has. By default, 1. */
  size?: number;
  /** By default, "point". */
  domain?: "point" | "vertex" | "primitive" | "detail";
}

/** The host's geometry. It has at most one kind of primitive. */
export interface GeometryInput {
  /** x, y and z of each point. Doubles stay exact in a level in cell space. */
  positions: Float32Array | Float64Array;
  triangles?: ArrayLike<number>;
  polygons?: ArrayLike<number>[];
  /** To close one, repeat its first point. */
  polylines?: ArrayLike<number>[];
  attributes?: Record<string, AttributeInput | AttributeValues>;
  /** Adds the point attributes that a source node has. By default, only if there are no primitives. */
  standardAttributes?: boolean;
  tags?: string[];
}

const GEOMETRY_KEYS = [
  "positions",
  "triangles",
  "polygons",
  "polylines",
  "attributes",
  "standardAttributes",
  "tags",
];

/** Samples row by row from the top, with 1 to 4 channels. An `ImageData` will do. */
export interface ImageInput {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray | Uint16Array | Float32Array;
}

/** @internal Vectors and typed arrays become lists. */
export function plain(value: Value): Value {
  const isList = typeof value === "object" && value !== null && Symbol.iterator in value;
  return isList ? ([...(value as Iterable<number>)] as number[]) : value;
}

function indices(given: ArrayLike<number>): Uint32Array {
  const index = (it: number) => whole("an index", it);
  return given instanceof Uint32Array ? given : Uint32Array.from(list("indices", given), index);
}

function draftOf(input: GeometryInput): Draft {
  const { positions, triangles, polygons, polylines, attributes = {} } = input;
  if ([triangles, polygons, polylines].filter(Boolean).length > 1) {
    throw invalid("a geometry has only one of triangles, polygons and polylines");
  }
  let draft = new Draft(positions);
  if (triangles) draft = draft.triangles(indices(triangles));
  const lists = polygons ?? polylines;
  if (lists) {
    const counts = Uint32Array.from(lists, (it) => list("each polygon or polyline", it).length);
    draft = draft.primitives(!polygons, indices(lists.flatMap((it) => Array.from(it))), counts);
  }
  for (const [name, given] of Object.entries(attributes)) {
    const isBare = Array.isArray(given) || ArrayBuffer.isView(given);
    const {
      values,
      size = 1,
      domain = "point",
    } = isBare ? { values: given } : known("an attribute", given, ["values", "size", "domain"]);
    draft = draft.attribute(text("a domain", domain), name, whole("a size", size), values);
  }
  return draft;
}

/** @internal */
export function itemsOf(inputs: GeometryInput | GeometryInput[]): Items {
  const items = new Items();
  for (const input of [inputs].flat()) {
    known("a geometry", input, GEOMETRY_KEYS);
    const isCloud = !(input.triangles || input.polygons || input.polylines);
    items.push(
      draftOf(input),
      input.standardAttributes ?? isCloud,
      texts("tags", input.tags ?? []),
    );
  }
  return items;
}

/** @internal */
export function imageOf({ width, height, data }: ImageInput): Image {
  return new Image(whole("a width", width), whole("a height", height), data);
}
