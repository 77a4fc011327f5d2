import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, relative } from "node:path";
import { expect, test } from "vitest";

// A folder imports only from itself and from earlier rows. docs/architecture.md says why.
const LAYERS = {
  wasm: [
    ["base"],
    ["io"],
    ["rpc"],
    ["model"],
    ["formats"],
    ["workspace"],
    ["features"],
    ["testing"],
    ["."],
  ],
  web: [
    ["engine"],
    ["library"],
    ["sources", "node"],
    ["worker"],
    ["state"],
    ["widgets"],
    ["views"],
    ["app"],
  ],
};

// The only files above the workspace that name a format, because they write, unpack or debug it.
const FORMATS_NAMED_BY = {
  "bindings.cc": ["archive"],
  "features/archives/unpacking.cc": ["archive"],
  "features/archives/unpacking.h": ["archive"],
  "features/checkpoints/array_copy.cc": ["numpy"],
  "features/checkpoints/array_plan.cc": ["numpy", "safetensors"],
  "features/checkpoints/bundle_copy.cc": ["tf_bundle"],
  "features/checkpoints/bundle_copy.h": ["tf_bundle"],
  "features/checkpoints/bundle_queries.cc": ["tf_bundle"],
  "features/checkpoints/cut.cc": ["tf_bundle"],
  "features/checkpoints/save_queries.cc": ["numpy"],
  "features/runs/inspect_queries.cc": ["tfevents"],
  "features/tensors/save.cc": ["numpy"],
};

const sourcesIn = (root) =>
  readdirSync(root, { recursive: true })
    .filter((path) => /\.(cc|h|ts|tsx)$/.test(path) && !/[._]test\./.test(path))
    .map((path) => ({ path, text: readFileSync(join(root, path), "utf8") }));

const folderOf = (path) => (path.includes("/") ? path.split("/")[0] : ".");

function mayImport(root, from, to) {
  const rowOf = (path) => LAYERS[root].findIndex((row) => row.includes(folderOf(path)));
  if (rowOf(from) < 0 || rowOf(to) < 0) return false;
  if (folderOf(from) === "views" && folderOf(to) === "views")
    return from.split("/")[1] === to.split("/")[1];
  if (folderOf(from) === "workspace" && folderOf(to) === "formats")
    return to === "formats/registry.h";
  if (["features", "."].includes(folderOf(from)) && folderOf(to) === "formats")
    return FORMATS_NAMED_BY[from]?.includes(to.split("/")[1]) ?? false;
  if (folderOf(to) === "node") return folderOf(from) === "node";
  return folderOf(from) === folderOf(to) || rowOf(to) < rowOf(from);
}

function importsIn(root) {
  return sourcesIn(root).flatMap(({ path, text }) => {
    const named = [
      ...text.matchAll(
        root === "wasm" ? /#include "(.*)"/g : /(?:from |import |import\()"(\..*?)"/g,
      ),
    ].map((match) => match[1]);
    const targets =
      root === "wasm"
        ? named
        : named.map((name) => relative(".", normalize(join(dirname(path), name))));
    return targets.filter((to) => !/^(proto|\.\.)\//.test(to)).map((to) => [path, to]);
  });
}

test.each(["wasm", "web"])("%s/ imports in layers", (root) => {
  const imports = importsIn(root);
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([from, to]) => !mayImport(root, from, to))).toEqual([]);
});

test("the rule refuses imports upwards, sideways and from unknown folders", () => {
  expect(mayImport("wasm", "io/a.h", "model/tensor/b.h")).toBe(false);
  expect(mayImport("wasm", "model/weights/a.h", "formats/tf_bundle/b.h")).toBe(false);
  expect(mayImport("wasm", "workspace/a.h", "formats/tfevents/b.h")).toBe(false);
  expect(mayImport("wasm", "features/scalars/a.h", "formats/tfevents/b.h")).toBe(false);
  expect(mayImport("wasm", "features/tensors/save.cc", "formats/tf_bundle/b.h")).toBe(false);
  expect(mayImport("wasm", "new/a.h", "base/b.h")).toBe(false);
  expect(mayImport("web", "views/scalars/a.ts", "views/debugger/b.ts")).toBe(false);
  expect(mayImport("web", "state/a.ts", "node/b.ts")).toBe(false);
});

test("every file that may name a format still does", () => {
  const named = importsIn("wasm").map(([from, to]) => `${from} ${dirname(to)}`);
  for (const [file, formats] of Object.entries(FORMATS_NAMED_BY)) {
    for (const format of formats) expect(named).toContain(`${file} formats/${format}`);
  }
});

test("the folders of wasm/ import each other without a circle", () => {
  let edges = importsIn("wasm")
    .map(([from, to]) => [dirname(from), dirname(to)])
    .filter(([from, to]) => from !== to);
  for (let before = 0; before !== edges.length; ) {
    before = edges.length;
    const importers = new Set(edges.map(([from]) => from));
    edges = edges.filter(([, to]) => importers.has(to));
  }
  expect(edges).toEqual([]);
});

const filesMatching = (root, pattern) =>
  sourcesIn(root)
    .filter(({ text }) => pattern.test(text))
    .map(({ path }) => path);

// Tensors and graphs are held as messages. The other messages belong to formats.
test("outside formats/, only the warm-up knows the messages of a file", () => {
  const naming = filesMatching("wasm", /#include "proto\/(?!(graph|tensor)\.pb\.h)/);
  expect(naming.filter((path) => !["formats", "testing"].includes(folderOf(path)))).toEqual([
    "features/runs/warm_up_queries.cc",
  ]);
});

test("only the bindings know Emscripten", () => {
  expect(filesMatching("wasm", /#include <emscripten/)).toEqual(["bindings.cc"]);
});

test("only web/node knows Node, and the engine knows no page", () => {
  expect(filesMatching("web", /from "node:/).filter((path) => folderOf(path) !== "node")).toEqual(
    [],
  );
  expect(
    filesMatching("web/engine", /from "(@?preact|lucide)|\b(document|window|navigator)\.\w/),
  ).toEqual([]);
});

// The linker would silently take one type's destructor for the other's.
test("no two C++ types that other files can see have one name", () => {
  const names = sourcesIn("wasm").flatMap(({ text }) => {
    const visible = text.replace(/^namespace \{$.*?^\} {2}\/\/ namespace$/gms, "");
    const definitions = /^(?:struct|class|enum class|enum) (\w+)(?: final)?(?: : [^;{]+)? \{/gm;
    return [...visible.matchAll(definitions)].map((match) => match[1]);
  });
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});
