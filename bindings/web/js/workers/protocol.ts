import type { Edit } from "../edits.js";
import type { CookOptions, Extras, Limits, NodeReport } from "../engine.js";
import type { ErrorReport, Warning } from "../errors.js";
import type { Source } from "../files.js";
import type { GeometryInput, ImageInput, Value } from "../inputs.js";
import type { CookedData } from "../results.js";
import type { Cell } from "../world.js";

export type WorldEdit =
  | ["setParam", string, Value]
  | ["set", string, string, Value]
  | ["setInput", string, string, GeometryInput | GeometryInput[]]
  | ["setImage", string, ImageInput]
  | ["patchImage", string, number, number, ImageInput]
  | ["removeInstances", BigUint64Array];

export interface WorldSetup extends Extras, Limits {
  source: Source;
  set: Record<string, Value>;
  share: [index: number, count: number];
}

/** What a worker can be asked. It answers in order. */
export interface Calls {
  start(module: WebAssembly.Module): Promise<void>;
  openSession(source: Source, limits: Limits): void;
  cook(
    edits: Edit[],
    options: Omit<CookOptions, "signal" | "onProgress">,
    tell: boolean,
  ): CookedData;
  openWorld(setup: WorldSetup): void;
  /** Each view and edit has a turn, so that the page knows which one a report has caught up with. */
  look(turn: number, viewers: Float64Array | null): void;
  editWorld(turn: number, edit: WorldEdit): void;
}

export type Call = { [M in keyof Calls]: [M, ...Parameters<Calls[M]>] }[keyof Calls];

export type CellReport =
  | { kind: "ready"; cell: Cell; cooked: CookedData }
  | { kind: "evicted"; cell: Cell }
  | { kind: "failed"; level: string; coord: number[] | undefined; error: ErrorReport };

export interface WorldReport {
  turn: number;
  settled: boolean;
  pending: number;
  events: CellReport[];
  warnings: Warning[];
  memoryBytes: number;
  error?: ErrorReport;
}

/** What a worker says unasked. */
export type News = { node: NodeReport } | { world: WorldReport };

export type Message = { answer: unknown } | { error: ErrorReport } | News;
