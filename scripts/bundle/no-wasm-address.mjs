/**
 * Emscripten's code names core.wasm as a fallback, for the sake of which Vite would copy or inline
 * it. Every host brings its own module.
 * @type {import("vite").Plugin}
 */
export const noWasmAddress = {
  name: "no-wasm-address",
  enforce: "pre",
  transform: (code, id) =>
    id.endsWith("/core.mjs")
      ? code.replace(/new URL\(["']core\.wasm["'],\s*import\.meta\.url\)\.href/, '""')
      : null,
};
