// What a worker runs: one session, or one share of a world.

import { apply, openGraph } from "../edits.js";
import { cookWith, engineOf, type NodeReport } from "../engine.js";
import { PcgError, reportOf } from "../errors.js";
import { init } from "../module.js";
import { type Graph, Session } from "../wasm/engine.js";
import { port, post } from "./port.js";
import type { Call, Calls } from "./protocol.js";
import { Share } from "./share.js";

let graph: Graph;
let session: Session;
let share: Share;

const calls: Calls = {
  async start(module) {
    await init(module);
  },
  openSession(source, limits) {
    graph = openGraph(source);
    session = new Session(engineOf(limits));
  },
  cook(edits, options, tell) {
    try {
      for (const edit of edits) apply(graph, edit);
    } catch (thrown) {
      // The page's graph took them all, so this one must not be cooked again.
      throw new PcgError({ ...reportOf(thrown), kind: "panic" });
    }
    const onProgress = tell ? (node: NodeReport) => post({ node }) : undefined;
    return cookWith({ ...options, onProgress }, (request) => session.cook(graph, request));
  },
  openWorld(setup) {
    share = new Share(setup);
  },
  look: (turn, viewers) => share.look(turn, viewers),
  editWorld: (turn, edit) => share.edit(turn, edit),
};

async function answer([method, ...parts]: Call): Promise<void> {
  try {
    post({ answer: await Reflect.apply(calls[method], calls, parts) });
  } catch (thrown) {
    post({ error: reportOf(thrown) });
  }
}

let last = Promise.resolve();
port.addEventListener("message", (event: MessageEvent<Call>) => {
  last = last.then(() => answer(event.data));
});
