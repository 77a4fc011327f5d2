// For layouts.py. Lays out FOLDER/points.npz by METHOD, writes FOLDER/places.f32 and prints the
// seconds of CPU that it took.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runnerImport } from "vite";

const typeScript = async (path) => (await runnerImport(path)).module;
const { load, localPool } = await typeScript("./web/node/load.ts");
const { Embedding } = await typeScript("./web/engine/embedding.ts");

const [folder, method] = process.argv.slice(2);
const { units } = await load(localPool("build/wasm/core.wasm"), join(folder, "points.npz"));
const [{ key }] = await units[0].ask("embedding.matrices", {});
const embedding = new Embedding(units[0], { source: { name: key, shape: [] }, normalises: false });
await embedding.prepare();
let places = await embedding.places([0, 1]);
const before = process.cpuUsage();
if (method !== "pca") {
  const settings = { method, neighbours: method === "umap" ? 15 : 30, is_flat: true };
  await embedding.layOut(settings, (progress) => {
    places = progress.places;
  });
}
console.log(process.cpuUsage(before).user / 1e6);
writeFileSync(join(folder, "places.f32"), places);
