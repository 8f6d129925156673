/** All that an error says. A later release may add kinds. */
export interface ErrorReport {
  /** "io", "invalid", "refused", "limit", "out-of-memory", "cancelled", "panic" or "world". */
  kind: string;
  message: string;
  node?: string | null;
  file?: string | null;
  line?: number | null;
  column?: number | null;
  /** The valid names, where one was unknown, and the nearest of them. */
  choices?: string[];
  suggestion?: string | null;
}

/** The engine's one error. */
export class PcgError extends Error implements ErrorReport {
  override readonly name = "PcgError";
  readonly kind: string;
  readonly node: string | null;
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
  readonly choices: string[];
  readonly suggestion: string | null;

  constructor(report: ErrorReport) {
    super(report.message);
    this.kind = report.kind;
    this.node = report.node ?? null;
    this.file = report.file ?? null;
    this.line = report.line ?? null;
    this.column = report.column ?? null;
    this.choices = report.choices ?? [];
    this.suggestion = report.suggestion ?? null;
  }

  toJSON(): ErrorReport {
    const { kind, message, node, file, line, column, choices, suggestion } = this;
    return { kind, message, node, file, line, column, choices, suggestion };
  }
}

/** A result that was probably not meant. Show it. */
export interface Warning {
  code: string;
  message: string;
  fix: string;
  node: string | null;
  level: string | null;
  file: string | null;
}

/** @internal */
export function invalid(message: string): PcgError {
  return new PcgError({ kind: "invalid", message });
}

/** @internal Whatever was thrown, in a form that passes between workers. */
export function reportOf(thrown: unknown): ErrorReport {
  return thrown instanceof PcgError
    ? thrown.toJSON()
    : { kind: "invalid", message: String(thrown) };
}

/** @internal The module calls this. */
export function errorFromJson(json: string): PcgError {
  return new PcgError(JSON.parse(json));
}

let panic = "it ran out of memory or of stack";
let stopped: PcgError | undefined;

/** @internal The module calls this just before it traps. */
export function notePanic(message: string): void {
  panic = message;
}

/** @internal Calls into the module. A trap leaves its memory half written, so no call may follow one. */
export function guarded<T>(call: () => T): T {
  if (stopped) throw stopped;
  try {
    return call();
  } catch (thrown) {
    if (!(thrown instanceof WebAssembly.RuntimeError)) throw thrown;
    stopped = new PcgError({ kind: "panic", message: `the engine has stopped for good: ${panic}` });
    throw stopped;
  }
}
