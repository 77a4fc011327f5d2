// Writes a safetensors file of random matrices. Usage: node make-safetensors.mjs DIR F32|BF16 MEGABYTES
import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withHeader } from "../support/safetensors.mjs";

const [folder, dtype, megabytes] = process.argv.slice(2);
const SHAPE = [4096, 4096];

let state = 1;
const floats = Float32Array.from({ length: SHAPE[0] * SHAPE[1] }, () => {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state / 2 ** 31) * 0.05;
});
const elements =
  dtype === "F32"
    ? floats
    : Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16);

const size = elements.byteLength;
const count = Math.ceil((Number(megabytes) * 1e6) / size);
const header = Array.from({ length: count }, (_, i) => [
  `layers.${i}.weight`,
  { dtype, shape: SHAPE, data_offsets: [i * size, (i + 1) * size] },
]);
const text = JSON.stringify(Object.fromEntries(header));
const file = openSync(join(folder, "model.safetensors"), "w");
writeFileSync(file, withHeader(text.padEnd(Math.ceil(text.length / 8) * 8)));
for (let i = 0; i < count; i++) {
  elements[i] = 0; // So that no two are the same.
  writeFileSync(file, elements);
}
closeSync(file);
