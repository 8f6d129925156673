import type {
  BufferAttribute,
  BufferGeometry,
  Curve,
  InterleavedBufferAttribute,
  Vector3,
} from "three";
import { invalid } from "../errors.js";
import type { AttributeInput, GeometryInput } from "../inputs.js";

function floats(attribute: BufferAttribute | InterleavedBufferAttribute): Float32Array {
  const { count, itemSize } = attribute;
  const at = (place: number) =>
    attribute.getComponent(Math.floor(place / itemSize), place % itemSize);
  return Float32Array.from({ length: count * itemSize }, (_, place) => at(place));
}

/** A mesh's triangles in its own frame, with any normals and uvs, to bind to a `dataInput` node. */
export function fromBufferGeometry(geometry: BufferGeometry): GeometryInput {
  const position = geometry.attributes?.position;
  if (position?.itemSize !== 3) throw invalid("expected a BufferGeometry with positions");
  const attributes: Record<string, AttributeInput> = {};
  for (const name of ["normal", "uv"]) {
    const found = geometry.attributes[name];
    if (found) attributes[name] = { values: floats(found), size: found.itemSize };
  }
  const inOrder = () => Uint32Array.from({ length: position.count }, (_, place) => place);
  return { positions: floats(position), triangles: geometry.index?.array ?? inOrder(), attributes };
}

/** A curve as one polyline of evenly spaced points. */
export function fromCurve(curve: Curve<Vector3>, segments = 64, closed = false): GeometryInput {
  const points = curve.getSpacedPoints(segments).slice(0, closed ? segments : undefined);
  const line = Array.from({ length: segments + 1 }, (_, place) => place % points.length);
  return { positions: Float32Array.from(points.flatMap((it) => it.toArray())), polylines: [line] };
}
