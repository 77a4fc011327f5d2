#include "model/series/tag_meaning.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.h"

namespace loupe {
namespace {

// What kind of measure a name is of, if any. Later ones are asked only if earlier ones fail.
struct Measure {
  std::optional<Goal> goal;
  uint32_t merit = 0;
  bool is_always_held_out = false;  // Nobody computes it on training batches.
};

Measure MeasureOf(const Words& words, std::string_view name, bool is_loss) {
  if (is_loss) {
    const bool wanders =
        words.Has({" actor ", " critic ", " policy ", " value ", " vf ", " pg ", " td ", " q ",
                   " qf", " alpha ", " ent ", " d ", " g ", " disc", " gen ", " generator "}) ||
        (words.Has({" entropy "}) && !words.Has({"cross"}));
    return {Goal::kMin, wanders ? 0U : words.HasOnly({"loss", "cost"}) ? 50U : 20U};
  }
  // Settings and timings borrow the words of scores: "forward_pass_ms", "grad_acc_steps".
  if (words.Has({" time ", " ms ", " latency ", " steps ", " cache ", " grad "})) return {};
  if (words.Has({" neg ", " negative "}) && words.Has({" elbo ", "likelihood ", " log "}))
    return {Goal::kMin, 40};
  if (words.Has(
          {" wer ", " cer ", " ter ", " eer ", " fid ", " kid ", " fvd ", " lpips ", " regret "})) {
    return {Goal::kMin, 62, true};
  }
  if (words.Has({"error", " err "}))
    return {Goal::kMin, words.Has({" td ", " squared ", " absolute "}) ? 40U : 58U};
  if (words.Has({"perplexity", "ppl ",    "mse ",    " msle ",      " rmsle ",
                 " mae ",      " mape ",  " smape ", " brier ",     " ece ",
                 " bpc ",      " bpb ",   " bpd ",   " hausdorff ", " chamfer ",
                 " epe ",      " mpjpe ", " crps ",  " hd ",        " distance "})) {
    return {Goal::kMin, 40};
  }
  if (words.Has({" rew ", " reward ", " rewards ", " return ", " returns "})) {
    const bool is_whole = words.HasOnly(
        {"rew", "reward", "rewards", "return", "returns", "ep", "episode", "episodic", "rollout",
         "charts", "env", "runners", "sampler", "results", "environment", "cumulative"});
    return {Goal::kMax, words.Has({" chosen ", " rejected "}) ? 0U : is_whole ? 64U : 44U, true};
  }
  if (words.Has({" map ", " ap "})) {
    // COCO's own figure is the mean over thresholds: "mAP50-95", or "AP" alone.
    const bool is_overall = name.find("95") != std::string_view::npos ||
                            name.find_first_of("0123456789") == std::string_view::npos;
    return {Goal::kMax,
            words.Has({" s ", " m ", " l "}) && !words.Has({" metrics "}) ? 52U
            : is_overall                                                  ? 68U
                                                                          : 66U,
            true};
  }
  if (words.Has({"bleu", " rouge", " meteor ", " chrf ", " cider ", " comet ", " exact match ",
                 " em ", " ndcg ", " mrr ", " hits ", " hit rate ", " success ", " win ",
                 " wins "}) ||
      (words.Has({" r ", " p ", " pass ", " hit "}) && name.find('@') != std::string_view::npos)) {
    return {Goal::kMax, 60, true};
  }
  const bool has_digit = name.find_first_of("0123456789") != std::string_view::npos;
  if (words.Has({" acc ", "accuracy "}) || (words.Has({" top "}) && has_digit)) {
    return {Goal::kMax,
            name.find('5') != std::string_view::npos || words.Has({" token "}) ? 48U : 61U};
  }
  if (words.Has({" auc ",  "auroc ",   " auprc ",    " f1 ",          " fbeta ",
                 " iou ",  " miou ",   " jaccard",   " dice ",        " dsc ",
                 " r2 ",   " mcc ",    " matthews ", " kappa ",       " psnr ",
                 " ssim ", " pearson", " spearman",  " correlation ", " fitness "})) {
    return {Goal::kMax, 60};
  }
  if (words.Has({" precision ", " recall ", " sensitivity ", " specificity ", " score ", " scores ",
                 " elbo ", "likelihood "})) {
    return {Goal::kMax, 45};
  }
  return {words.Has({" explained variance "}) ? std::optional(Goal::kMax) : std::nullopt};
}

}  // namespace

bool IsSetting(const Words& name) { return name.Has({" scale ", " time ", " weight ", " coef"}); }

bool IsLoss(const Words& name) {
  return name.Has({" loss", "loss ", "cost ", " nll", " xent", "cross entropy", "crossentropy"}) &&
         !IsSetting(name) && !name.Has({" scaler ", "lossscale"});
}

TagMeaning MeaningOf(std::string_view name) {
  const Words words(name);
  TagMeaning meaning{.is_loss = IsLoss(words),
                     .is_validation = words.Has({" val ", " valid", " eval", " test ", " dev "})};
  const bool is_speed = words.Has({" fps ", " sps ", " throughput ", " per sec ", " per second "});
  const Measure measure = MeasureOf(words, name, meaning.is_loss);
  meaning.goal = is_speed ? Goal::kMax : measure.goal;
  // Keras logs each validation metric a second time, "vs iterations".
  const bool is_copy = words.Has({" vs iterations "});
  meaning.is_result = measure.goal && !is_speed && !is_copy;
  if (meaning.is_result) {
    meaning.section =
        measure.goal == Goal::kMin && !measure.is_always_held_out && measure.merit <= 50
            ? Section::kLoss
            : Section::kScore;
  } else if (is_speed || is_copy ||
             words.Has({"time", " epoch ", " epochs ", " step ", " steps ", " iter", " flos ",
                        " flops ", " tokens ", " samples ", " updates ", " episodes ", " pid ",
                        " mem ", " memory ", " eta ", " hp metric ", " done ", " elapsed "})) {
    meaning.section =
        words.Has({" lr ", " learning rate ", " grad"}) ? Section::kOther : Section::kBookkeeping;
  }
  // "train/train_loss" is Hugging Face's mean over the whole job.
  if (!meaning.is_result || measure.merit == 0 ||
      words.Has({" max ", " min ", " std ", " var ", " train train loss "})) {
    return meaning;
  }
  const uint32_t held_out = words.Has({" test "}) ? 92 : 100;
  meaning.merit = measure.merit + (meaning.is_validation        ? held_out
                                   : measure.is_always_held_out ? 95
                                   : words.Has({" train"})      ? 0
                                                                : 5);
  if (words.Has({" step ", " batch "})) --meaning.merit;
  return meaning;
}

std::string PairOf(std::string_view tag) {
  std::string flat(tag);
  for (char& c : flat) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalnum(byte) != 0 || byte >= 0x80 ? static_cast<char>(std::tolower(byte)) : ' ';
  }
  std::vector<std::string_view> words = Split(flat, " ");
  const auto split = std::ranges::find_if(words, NamesSplit);
  if (split != words.end()) words.erase(split);
  // Lightning adds these to a metric that it logs both ways.
  const auto is_period = [](std::string_view word) { return word == "step" || word == "epoch"; };
  if (std::ranges::any_of(words, is_period) && MeaningOf(tag).is_result)
    std::erase_if(words, is_period);
  std::string pair;
  for (const std::string_view word : words) {
    if (!word.empty()) pair.append(pair.empty() ? "" : " ").append(word);
  }
  return pair.empty() ? std::string(tag) : pair;
}

}  // namespace loupe
