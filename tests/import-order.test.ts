import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, relative } from "node:path";
import { expect, test } from "vitest";

// A folder imports only from itself and from earlier rows. docs/architecture.md says why.
const LAYERS = {
  wasm: [
    ["base"],
    ["io"],
    ["tensor", "archive"],
    ["graph"],
    ["events", "debug", "memory", "checkpoint"],
    ["flow", "plugins", "projector"],
    ["workspace"],
    ["api"],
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
  expect(mayImport("wasm", "io/a.h", "tensor/b.h")).toBe(false);
  expect(mayImport("wasm", "events/a.h", "debug/b.h")).toBe(false);
  expect(mayImport("wasm", "new/a.h", "base/b.h")).toBe(false);
  expect(mayImport("web", "views/scalars/a.ts", "views/debugger/b.ts")).toBe(false);
  expect(mayImport("web", "state/a.ts", "node/b.ts")).toBe(false);
});

const filesMatching = (root, pattern) =>
  sourcesIn(root)
    .filter(({ text }) => pattern.test(text))
    .map(({ path }) => path);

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
