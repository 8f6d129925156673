// Plain JavaScript has no types to stop a slip, and the module would misread it.

import { invalid, PcgError } from "./errors.js";

export function whole(what: string, value: number): number {
  if (value >>> 0 !== value) throw invalid(`${what} must be a whole number from 0, not ${value}`);
  return value;
}

export function text(what: string, value: string): string {
  if (typeof value !== "string") throw invalid(`${what} must be a string, not ${typeof value}`);
  return value;
}

export function list<T extends ArrayLike<unknown>>(what: string, value: T): T {
  if (!Array.isArray(value) && !ArrayBuffer.isView(value))
    throw invalid(`${what} must be an array`);
  return value;
}

export function texts(what: string, value: string[]): string[] {
  return list(what, value).map((it) => text(`each of ${what}`, it));
}

/** Refuses a key that is misspelt, and so would do nothing. */
export function known<T extends object>(what: string, given: T, choices: string[]): T {
  const stray = Object.keys(given).find((key) => !choices.includes(key));
  if (stray === undefined) return given;
  const message = `unknown key ${JSON.stringify(stray)} in ${what}; there are: ${choices.join(", ")}`;
  throw new PcgError({ kind: "invalid", message, choices });
}

export const LOAD_KEYS = ["alsoFetch", "read"];
export const LIMIT_KEYS = ["maxElements", "maxMemory"];
export const EXTRA_KEYS = ["meshes", "digest"];

export function disposed(what: string): PcgError {
  return invalid(`this ${what} has been disposed of`);
}
