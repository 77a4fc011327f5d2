import { expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { curve } from "../support/hparams.mjs";
import { makeRuns } from "../support/records.mjs";

const HIGHER = `val/mAP50 metrics/mAP50-95(B) val/acc1 val/Acc@5 eval/rougeL eval/rouge1 val/F1Score
  val_BinaryAccuracy val/IoU val/mIoU val/AUROC eval/sacrebleu eval/spearman val/hit_rate val/hits@10
  eval/em val/specificity val/sensitivity val/jaccard val/pass@1 val/R@1 rollout/ep_rew_mean
  val/log_likelihood eval/matthews_correlation val/DSC`;
const LOWER = "val/brier_score val/top1_err eval/wer val/rmse eval/perplexity val/FID val_nll";

test("the usual metrics have their usual direction", async () => {
  const expected = Object.fromEntries([
    ...HIGHER.split(/\s+/).map((tag) => [tag, "max"]),
    ...LOWER.split(" ").map((tag) => [tag, "min"]),
    ["val/something", null],
  ]);
  const folder = makeRuns({ a: Object.keys(expected).map((tag) => curve(tag, 1)) });
  const [{ summary }] = (await openFolder(folder)).trainings;
  const goals = summary.parts[0].summary.tags.map(({ tag, goal }) => [tag, goal]);
  expect(Object.fromEntries(goals)).toEqual(expected);
});
