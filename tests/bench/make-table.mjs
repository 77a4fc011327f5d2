// Writes a metrics.csv whose values have all their digits, as Python prints them:
// node make-table.mjs FOLDER ROWS.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const [folder, rows] = process.argv.slice(2);
const lines = ["epoch,step,train_loss,train_acc,grad_norm,lr"];
for (let step = 0; step < Number(rows); step++) {
  const noise = Math.sin(step * step) / 20;
  const values = [2 / Math.log(step + 3) + noise, 0.9 - 1 / (step + 2) + noise, 1 + noise];
  lines.push([Math.floor(step / 1000), step, ...values.map(Math.fround), 0.1 / (step + 9)].join());
}
writeFileSync(join(folder, "metrics.csv"), `${lines.join("\n")}\n`);
