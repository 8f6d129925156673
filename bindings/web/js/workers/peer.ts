import { PcgError } from "../errors.js";
import { init } from "../module.js";
import { builtin } from "../node.js";
import type { Call, Calls, Message, News } from "./protocol.js";

interface Thread {
  postMessage(call: Call): void;
  terminate(): unknown;
  ref?(): void;
  unref?(): void;
}

function spawn(receive: (message: Message) => void, fail: (cause: string) => void): Thread {
  if (globalThis.Worker || !builtin) {
    // Bundlers look for exactly this form.
    const worker = new Worker(new URL("./main.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => receive(event.data);
    worker.onerror = (event) => fail(event.message ?? "its script could not be loaded");
    return worker;
  }
  // Flags such as --input-type are for the host's own script, and a worker refuses them.
  const script = new URL("main.js", import.meta.url);
  const worker = new (builtin("node:worker_threads").Worker)(script, { execArgv: [] });
  return worker.on("message", receive).on("error", (error) => fail(error.message));
}

/** The page's end of one worker. In Node it keeps the process alive only while it has work. */
export class Peer {
  readonly #thread: Thread;
  readonly #started: Promise<void>;
  readonly #waiting: { resolve(answer: unknown): void; reject(error: PcgError): void }[] = [];
  #isHeld = false;
  /** Why it will answer no more. */
  ended: PcgError | undefined;

  constructor(hear: (news: News) => void, onEnd: (error: PcgError) => void = () => {}) {
    const fail = (cause: string) => {
      const error = new PcgError({ kind: "panic", message: `a worker failed: ${cause}` });
      this.end(error);
      onEnd(error);
    };
    this.#thread = spawn((message) => {
      if (this.ended) return;
      if ("answer" in message) this.#waiting.shift()?.resolve(message.answer);
      else if ("error" in message) this.#waiting.shift()?.reject(new PcgError(message.error));
      else hear(message);
      this.hold(this.#isHeld);
    }, fail);
    this.#started = init().then((module) => {
      this.#send(["start", module]).catch((error) => this.ended ?? fail(error.message));
    });
  }

  #send(call: Call): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.ended) throw this.ended;
      this.#thread.postMessage(call);
      this.#waiting.push({ resolve, reject });
      this.hold(this.#isHeld);
    });
  }

  async call<M extends keyof Calls>(
    method: M,
    ...parts: Parameters<Calls[M]>
  ): Promise<ReturnType<Calls[M]>> {
    await this.#started;
    return (await this.#send([method, ...parts] as unknown as Call)) as ReturnType<Calls[M]>;
  }

  /** Says whether it is working on something other than an answer. */
  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    if (isHeld || this.#waiting.length) this.#thread.ref?.();
    else this.#thread.unref?.();
  }

  /** Stops it at once, and fails what waits for it. */
  end(error: PcgError): void {
    this.ended ??= error;
    this.#thread.terminate();
    for (const call of this.#waiting.splice(0)) call.reject(error);
  }
}
