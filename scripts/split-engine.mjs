// Splits core.wasm for the site: core.first.wasm can open logs and chart them, and core.rest.wasm
// adds all other queries to the same memory. Host fetches it when one of those is first asked.
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { main, output, run, SetupError } from "./setup/shell.mjs";

const FIRST_QUERIES = [
  ...["discover", "unit.open", "unit.extend", "unit.begin_file", "unit.end_file"],
  ...["unit.problems", "unit.close", "run.sample", "run.summary", "run.curve", "dump.summary"],
  "rehearsal",
];

const FEATURES = [
  ...["simd", "exception-handling", "bulk-memory", "sign-ext", "mutable-globals"],
  ...["nontrapping-float-to-int", "multivalue", "reference-types"],
].map((feature) => `--enable-${feature}`);

/**
 * Which functions each query enters by, and which others are in the table. Binaryen numbers
 * nameless functions from the first that is not imported.
 * @param {string} folder
 * @param {WebAssembly.Module} compiled Without names.
 */
async function entriesOf(folder, compiled) {
  const { default: createCore } = await import(pathToFileURL(join(folder, "core.mjs")).href);
  /** @type {WebAssembly.Table | undefined} */
  let table;
  const core = await createCore({
    /** @type {(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) => void} */
    instantiateWasm(imports, done) {
      const instance = new WebAssembly.Instance(compiled, imports);
      table = Object.values(instance.exports).find((each) => each instanceof WebAssembly.Table);
      done(instance);
    },
  });
  const imported = WebAssembly.Module.imports(compiled).filter(({ kind }) => kind === "function");
  const functionAt = (/** @type {number} */ slot) =>
    String(Number(table?.get(slot)?.name) - imported.length);
  const others = new Set(Array.from({ length: table?.length ?? 0 }, (_, slot) => slot));
  /** @type {Map<string, string[]>} */
  const byQuery = new Map();
  for (const line of core.entriesOfQueries().trim().split("\n")) {
    const [name, ...slots] = line.split(" ");
    byQuery.set(name, slots.map(Number).map(functionAt));
    for (const slot of slots) others.delete(Number(slot));
  }
  return { byQuery, others: [...others].map(functionAt) };
}

/**
 * @param {string} graph As wasm-opt prints it, with exported functions in gray.
 * @param {string[]} roots
 */
function reachedFrom(graph, roots) {
  /** @type {Map<string, string[]>} */
  const callees = new Map();
  for (const [, name = ""] of graph.matchAll(/^ *"(\d+)" \[/gm)) callees.set(name, []);
  for (const [, from = "", to = ""] of graph.matchAll(/"(\d+)" -> "(\d+)"/g))
    callees.get(from)?.push(to);
  const exported = [...graph.matchAll(/"(\d+)" \[[^\]]*fillcolor="gray"/g)].map(([, name]) => name);
  const reached = new Set([...roots, ...exported].filter((name = "") => callees.has(name)));
  for (const name of reached)
    for (const callee of callees.get(name ?? "") ?? []) reached.add(callee);
  return [...reached];
}

/**
 * @param {string} name
 * @param {string} text
 */
function customSection(name, text) {
  const body = Buffer.concat([Buffer.of(name.length), Buffer.from(name + text)]);
  return Buffer.concat([Buffer.of(0, (body.length & 0x7f) | 0x80, body.length >> 7), body]);
}

/**
 * Any function in the table may be called at any time, so it stays in the first part with all that
 * it calls. The exceptions are the entries of the other queries, which only a request reaches.
 * @param {string} folder
 */
async function split(folder) {
  const [whole = "", first = "", rest = "", plain = "", kept = ""] = [
    ...["core.wasm", "core.first.wasm", "core.rest.wasm", "core.plain.wasm", "core.kept.txt"],
  ].map((name) => join(folder, name));
  const changedAt = (/** @type {string} */ path) =>
    statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt(first) > Math.max(changedAt(whole), changedAt(process.argv[1] ?? ""))) return;

  const binaryen = join(output("em-config", ["BINARYEN_ROOT"]).trim(), "bin");
  run(join(binaryen, "wasm-opt"), [whole, ...FEATURES, "--strip-debug", "-o", plain]);
  const graph = output(join(binaryen, "wasm-opt"), [plain, ...FEATURES, "--print-call-graph"]);
  if (!/"\d+" -> "\d+"/.test(graph)) throw new SetupError("wasm-opt printed no call graph.");
  const { byQuery, others } = await entriesOf(folder, new WebAssembly.Module(readFileSync(plain)));
  const entries = FIRST_QUERIES.flatMap((name) => byQuery.get(name) ?? []);
  writeFileSync(kept, reachedFrom(graph, [...others, ...entries]).join("\n"));
  run(join(binaryen, "wasm-split"), [
    ...[plain, ...FEATURES, `--keep-funcs=@${kept}`, "--no-placeholders", "--export-prefix=%"],
    ...["-o1", first, "-o2", rest],
  ]);
  appendFileSync(first, customSection("queries", FIRST_QUERIES.join(" ")));
  for (const path of [plain, kept]) rmSync(path);
}

await main(() => split(process.argv[2] ?? "."));
