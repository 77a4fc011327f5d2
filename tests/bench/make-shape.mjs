// Writes a folder of many small things. Usage: node make-shape.mjs DIR SHAPE COUNT
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeCheckpoint } from "../../dist/library/node.js";
import { hparams } from "../support/hparams.mjs";
import { EVENT_FILE, event, START_TIME } from "../support/records.mjs";

const [folder, shape, count] = process.argv.slice(2);
const numbers = Array.from({ length: Number(count) }, (_, i) => i);

function write(path, ...records) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), Buffer.concat(records.flat()));
}

const curves = (first, last, offset = 0) =>
  ["loss", "accuracy"].flatMap((tag) =>
    event.scalars(tag, first, last, (step) => {
      const loss = offset + 1 / (step + 2);
      return tag === "loss" ? loss : 1 - loss;
    }),
  );

const SHAPES = {
  /** One run beside a data set, with a thousand files to a folder. */
  bystanders() {
    write(`run/${EVENT_FILE}`, event.version(), curves(0, 99));
    for (const i of numbers) write(`data/class_${Math.floor(i / 1000)}/image_${i}.jpg`);
  },
  /** One run, whose writer was opened anew for every 20 steps. */
  files() {
    for (const i of numbers)
      write(
        `run/events.out.tfevents.${START_TIME + 20 * i}.bench`,
        event.version(),
        curves(20 * i, 20 * i + 19),
      );
  },
  trials() {
    for (const i of numbers) {
      const values = Array.from({ length: 100 }, (_, k) => [
        `setting_${k}`,
        k % 4 ? (i * k) % 7 : `kind_${i % 5}`,
      ]);
      const start = hparams.start(Object.fromEntries(values));
      write(`trial_${i}/${EVENT_FILE}`, event.version(), start, curves(0, 19, i / 1e4));
    }
  },
  /** Two checkpoints of small matrices, of which every other one differs. */
  async tensors() {
    for (const save of [1, 2]) {
      const children = numbers.map((i) => {
        const data = Float32Array.from({ length: 64 }, (_, k) => Math.sin(i + k) + (i % 2) * save);
        return [`layer_${i}`, { value: { dtype: "float32", shape: [8, 8], data } }];
      });
      await writeCheckpoint(join(folder, `ckpt-${save}`), {
        root: { children: new Map(children) },
      });
    }
  },
};

await SHAPES[shape]();
