import { builtin } from "../node.js";
import type { Message } from "./protocol.js";

/** A worker's end of its line to the page. */
export const port = (builtin?.("node:worker_threads").parentPort ??
  globalThis) as unknown as MessagePort;

function findBuffers(value: unknown, found: Set<ArrayBuffer>): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) found.add(value.buffer as ArrayBuffer);
  else if (value && typeof value === "object") {
    for (const member of Object.values(value)) findBuffers(member, found);
  }
  return found;
}

/** The message's arrays move to the page, and are not copied. */
export function post(message: Message): void {
  port.postMessage(message, [...findBuffers(message, new Set())]);
}
