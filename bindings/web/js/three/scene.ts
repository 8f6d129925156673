import * as THREE from "three";
import { invalid } from "../errors.js";
import { native } from "../module.js";
import type { Table } from "../results.js";
import { type Batch, type Cooked, type Geometry, type MeshPart, numbers } from "../results.js";
import { placeholder } from "../wasm/engine.js";

/** What an instance is drawn with. A `Mesh` will do, but its own transform is not applied. It stays yours, and is never disposed of. */
export interface Asset {
  geometry: THREE.BufferGeometry;
  material: THREE.Material | THREE.Material[];
}

export interface SceneOptions {
  /** By asset id. Any other is drawn with the graph's own mesh, or else with a placeholder. */
  assets?: Record<string, Asset | Asset[]>;
  /** Materials by output name, in place of the plain ones. They stay yours too. */
  materials?: Record<string, THREE.Material>;
  /** How large a point is drawn, in pixels. 0 leaves point clouds out. By default, 3. */
  pointSize?: number;
}

type Disposable = { dispose(): void };

function bufferGeometry(part: MeshPart): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(part.indices, 1));
  const arrays = {
    position: part.positions,
    normal: part.normals,
    uv: part.uvs,
    color: part.colors,
  };
  for (const [name, array] of Object.entries(arrays)) {
    const size = array.length / (part.positions.length / 3);
    if (array.length) geometry.setAttribute(name, new THREE.BufferAttribute(array, size));
  }
  return geometry;
}

/** Each element's RGB, if it has a `color`. */
function colors(table: Table): Float32Array | undefined {
  const color = table.attributes.find((it) => it.name === "color" && it.type === "f32");
  if (!color || color.components.length < 3) return undefined;
  const attributes = [{ ...color, components: color.components.slice(0, 3) }];
  return numbers({ ...table, attributes }, "color") as Float32Array;
}

/** The sphere around all instances. three.js's own way takes several times as long. */
function sphereAround(m: Float32Array, model: THREE.BufferGeometry): THREE.Sphere {
  const [box, place] = [new THREE.Box3(), new THREE.Vector3()];
  let squaredScale = 0;
  for (let start = 0; start < m.length; start += 16) {
    let most = 0;
    for (let k = start; k < start + 12; k += 4) {
      most = Math.max(most, m[k] * m[k] + m[k + 1] * m[k + 1] + m[k + 2] * m[k + 2]);
    }
    place.fromArray(m, start + 12);
    if (!Number.isFinite(most + place.x + place.y + place.z)) continue;
    box.expandByPoint(place);
    squaredScale = Math.max(squaredScale, most);
  }
  if (!model.boundingSphere) model.computeBoundingSphere();
  const { center, radius } = model.boundingSphere as THREE.Sphere;
  const sphere = box.getBoundingSphere(new THREE.Sphere());
  sphere.radius += Math.sqrt(squaredScale) * (center.length() + radius);
  return sphere;
}

/** Turns results into three.js objects, and frees those. It shares materials and placeholders among them. */
export class SceneBuilder {
  readonly #options: SceneOptions;
  readonly #materials = new Map<string, THREE.Material>();
  readonly #placeholders = new Map<string, Asset[]>();
  readonly #owned = new WeakMap<THREE.Object3D, Disposable[]>();

  constructor(options: SceneOptions = {}) {
    for (const [id, given] of Object.entries(options.assets ?? {})) {
      if (![given].flat().every((it) => it?.geometry?.isBufferGeometry && it.material)) {
        const hint = 'for a group, give group.getObjectsByProperty("isMesh", true)';
        throw invalid(`asset ${JSON.stringify(id)} must be a mesh or a list of them; ${hint}`);
      }
    }
    this.#options = options;
  }

  /**
   * A group at the result's origin, whose children are named for their outputs. They use the result's
   * arrays with no copy. An `InstancedMesh` has its batch as `userData.batch`.
   */
  build(cooked: Cooked): THREE.Group {
    const [group, owned] = [new THREE.Group(), [] as Disposable[]];
    group.position.fromArray(cooked.origin);
    this.#owned.set(group, owned);
    for (const { name, items } of cooked.outputs.filter((it) => it.drawn)) {
      const objects = items.flatMap((item): THREE.Object3D[] => {
        if (item.kind === "geometry") return this.#geometry(name, item.geometry, owned);
        if (item.kind === "value") return [];
        return item.instances.flatMap((batch) => this.#instances(name, batch, owned));
      });
      for (const object of objects) group.add(Object.assign(object, { name }));
    }
    return group;
  }

  /** Takes a group that it built out of its scene, and frees its buffers on the GPU. */
  free(group: THREE.Object3D): void {
    group.removeFromParent();
    for (const it of this.#owned.get(group) ?? []) it.dispose();
    this.#owned.delete(group);
  }

  /** Frees what its groups share. Free those first. */
  dispose(): void {
    for (const material of this.#materials.values()) material.dispose();
    for (const { geometry } of [...this.#placeholders.values()].flat()) geometry.dispose();
    this.#materials.clear();
    this.#placeholders.clear();
  }

  #material(mode: MeshPart["mode"], vertexColors: boolean, [r, g, b]: number[]): THREE.Material {
    const key = [mode, vertexColors, r, g, b].join();
    const make = () => {
      const plain = { vertexColors, color: new THREE.Color(r, g, b) };
      if (mode === "lines") return new THREE.LineBasicMaterial(plain);
      const size = this.#options.pointSize ?? 3;
      if (mode === "points")
        return new THREE.PointsMaterial({ ...plain, size, sizeAttenuation: false });
      return new THREE.MeshLambertMaterial({ ...plain, side: THREE.DoubleSide });
    };
    const material = this.#materials.get(key) ?? make();
    this.#materials.set(key, material);
    return material;
  }

  #asset(part: MeshPart): Asset {
    const material = this.#material(part.mode, part.colors.length > 0, part.baseColor);
    return { geometry: bufferGeometry(part), material };
  }

  #geometry(output: string, { mesh, points }: Geometry, owned: Disposable[]): THREE.Object3D[] {
    const given = own(this.#options.materials, output);
    if (mesh) {
      return mesh.map((part) => {
        const { geometry, material } = this.#asset(part);
        owned.push(geometry);
        if (part.mode === "triangles") return new THREE.Mesh(geometry, given ?? material);
        if (part.mode === "lines") return new THREE.LineSegments(geometry, given ?? material);
        return new THREE.Points(geometry, given ?? material);
      });
    }
    const hasPlaces = points.attributes.some((it) => it.name === "P");
    if (!points.count || !hasPlaces || this.#options.pointSize === 0) return [];
    const [geometry, rgb] = [new THREE.BufferGeometry(), colors(points)];
    geometry.setAttribute("position", new THREE.BufferAttribute(numbers(points, "P"), 3));
    if (rgb) geometry.setAttribute("color", new THREE.BufferAttribute(rgb, 3));
    owned.push(geometry);
    return [new THREE.Points(geometry, given ?? this.#material("points", Boolean(rgb), [1, 1, 1]))];
  }

  #assetsOf({ assetId, mesh }: Batch, owned: Disposable[]): Asset[] {
    const given = own(this.#options.assets, assetId);
    if (given) return [given].flat();
    const of = (parts: MeshPart[]) =>
      parts.filter((it) => it.mode === "triangles").map((it) => this.#asset(it));
    if (mesh) {
      const assets = of(mesh);
      owned.push(...assets.map((it) => it.geometry));
      return assets;
    }
    const assets = this.#placeholders.get(assetId) ?? of(native(() => placeholder(assetId)));
    this.#placeholders.set(assetId, assets);
    return assets;
  }

  #instances(output: string, batch: Batch, owned: Disposable[]): THREE.Object3D[] {
    if (!batch.count) return [];
    const rgb = colors(batch.channels);
    return this.#assetsOf(batch, owned).map(({ geometry, material }) => {
      const given = own(this.#options.materials, output);
      const mesh = new THREE.InstancedMesh(geometry, given ?? material, 0);
      mesh.count = batch.count;
      mesh.instanceMatrix = new THREE.InstancedBufferAttribute(batch.transforms, 16);
      if (rgb) mesh.instanceColor = new THREE.InstancedBufferAttribute(rgb, 3);
      mesh.boundingSphere = sphereAround(batch.transforms, geometry);
      mesh.userData.batch = batch;
      owned.push(mesh);
      return mesh;
    });
  }
}

/** A name is the graph author's, and may be "constructor". */
function own<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
