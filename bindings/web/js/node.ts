/** Node's own modules, where there are any. Asking this way hides them from bundlers. */
export const builtin = globalThis.process?.getBuiltinModule as
  | typeof process.getBuiltinModule
  | undefined;
