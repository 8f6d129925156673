// The words and knobs beside the view.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {"about" | "status" | "trouble"} id @param {string} text */
export function say(id, text) {
  element(id).textContent = text;
}

/** @typedef {{label: string, value: number, min: number, max: number, step?: number, about?: string}} Knob */

/** @param {Knob} knob @param {(value: number) => void} turn */
export function addKnob({ label, value, min, max, step, about = "" }, turn) {
  const output = Object.assign(document.createElement("span"), { textContent: `${value}` });
  const input = Object.assign(document.createElement("input"), { type: "range" });
  Object.assign(input, { min, max, step: step ?? "any", value });
  input.oninput = () => {
    const turned = step ? input.valueAsNumber : Number(input.valueAsNumber.toPrecision(3));
    output.textContent = String(turned);
    turn(Math.min(max, Math.max(min, turned)));
  };
  const row = Object.assign(document.createElement("label"), { title: about });
  row.append(label, output, input);
  element("knobs").append(row);
}

/** @param {import("three").Object3D} root */
export function census(root) {
  let instances = 0;
  root.traverseVisible((it) => {
    instances += it.userData.batch?.count ?? 0;
  });
  return instances ? `${instances.toLocaleString("en")} instances · ` : "";
}
