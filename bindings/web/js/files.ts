import { PcgError } from "./errors.js";
import { builtin } from "./node.js";

/** Files by their paths. */
export type Files = Record<string, Uint8Array | string>;

export interface LoadOptions {
  /** More files to fetch, relative to the first: a set's tiles, or one that an edit will name. */
  alsoFetch?: string[];
  /** Gives a file's bytes, in place of `fetch`. */
  read?: (url: URL) => Promise<Uint8Array>;
}

/** @internal A document's path, and every file that it has read. */
export interface Source {
  path?: string;
  files: Map<string, Uint8Array>;
}

/** @internal */
export function sourceOf(path: string, files: Files): Source {
  const bytes = (it: Uint8Array | string) =>
    typeof it === "string" ? new TextEncoder().encode(it) : new Uint8Array(it);
  return { path, files: new Map(Object.entries(files).map(([name, it]) => [name, bytes(it)])) };
}

/** @internal */
export async function readUrl(url: URL): Promise<Uint8Array> {
  if (url.protocol === "file:" && builtin) return builtin("node:fs/promises").readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

function locate(location: string | URL): URL {
  const isPath = typeof location === "string" && !/^[a-z][a-z+]+:/i.test(location);
  if (isPath && builtin) return builtin("node:url").pathToFileURL(location);
  return new URL(location, globalThis.document?.baseURI ?? globalThis.location?.href);
}

/** @internal What one try at loading found: the files that the document names, or one that it lacked. */
export type Probe = (source: Source) => { named: string[] } | { missing: string };

/**
 * @internal Fetches a document and the files that it names. The engine cannot wait for a file, so it
 * tries again with each that it lacked. Paths are the URLs' own, so `..` goes as far as it does there.
 */
export async function gather(
  location: string | URL,
  { alsoFetch = [], read = readUrl }: LoadOptions,
  probe: Probe,
): Promise<Source> {
  const first = locate(location);
  const pathOf = (url: URL) => decodeURIComponent(url.pathname.slice(1));
  const source = { path: pathOf(first), files: new Map<string, Uint8Array>() };
  const urlOf = (path: string) =>
    new URL(`/${path.split("/").map(encodeURIComponent).join("/")}`, first);
  const add = async (url: URL) => {
    const file = pathOf(url);
    try {
      if (!source.files.has(file)) source.files.set(file, await read(url));
    } catch (cause) {
      const why = cause instanceof Error ? cause.message : String(cause);
      throw new PcgError({ kind: "io", file, message: `${file}: cannot read the file: ${why}` });
    }
  };

  await Promise.all([first, ...alsoFetch.map((it) => new URL(it, first))].map(add));
  let found = probe(source);
  while ("missing" in found) {
    await add(urlOf(found.missing));
    found = probe(source);
  }
  // A node whose file is missing says so itself, and only if it is cooked.
  const named = found.named.filter((path) => !path.includes("{x"));
  await Promise.allSettled(named.map((path) => add(urlOf(path))));
  return source;
}
