import { Graph } from "pcg-engine";

export const ROOT = new URL("../../../", import.meta.url);
export const fixture = (name) => new URL(`bindings/fixtures/${name}`, ROOT);
export const fires = (...positions) => ({ positions: Float32Array.from(positions) });

export async function camp() {
  return (await Graph.load(fixture("camp.json"))).setInput("fires", fires(10, 0, 20, -30, 0, -5));
}
