// A small log of each form, by the name that a trainer gives it. Each has a loss at steps 1 to 12.
const ROWS = Array.from({ length: 12 }, (_, i) => ({ step: i + 1, loss: 1 / (i + 3), lr: 5e-7 }));
const asLines = (lines) => `${lines.join("\n")}\n`;

export const TEXT_LOGS = {
  "metrics.csv": asLines([
    "loss,lr,sizes,step",
    ...ROWS.map(({ step, loss, lr }) => `${loss},${step % 2 ? lr : ""},"[1, 2]",${step}`),
  ]),
  "metrics.json": asLines(
    ROWS.map((row) => JSON.stringify({ ...row, val: { top: [1], f1: 0.5 } })),
  ),
  "trainer_state.json": asLines([
    JSON.stringify(
      { best_metric: null, global_step: 12, log_history: ROWS, max_steps: 20 },
      null,
      2,
    ),
  ]),
};
