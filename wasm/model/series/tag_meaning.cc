#include "model/series/tag_meaning.h"

#include <cctype>
#include <initializer_list>
#include <string>

namespace loupe {

std::string WordsOf(std::string_view tag) {
  std::string words = " ";
  size_t letters = 0;
  size_t lower_letters = 0;
  for (const unsigned char c : tag) {
    const bool is_kept = std::isalpha(c) != 0 || (std::isdigit(c) != 0 && letters == 1);
    if (letters > 0 && (!is_kept || (std::isupper(c) != 0 && lower_letters >= 2))) {
      words += ' ';
      letters = 0;
    }
    lower_letters = std::islower(c) != 0 ? lower_letters + 1 : 0;
    if (!is_kept) continue;
    words += static_cast<char>(std::tolower(c));
    ++letters;
  }
  return words + ' ';
}

TagMeaning MeaningOf(std::string_view tag) {
  const std::string words = WordsOf(tag);
  // A space at either end of a phrase stands for the end of a word.
  const auto has = [&words](std::initializer_list<std::string_view> phrases) {
    for (const std::string_view phrase : phrases) {
      if (words.find(phrase) != std::string::npos) return true;
    }
    return false;
  };
  const bool is_loss =
      has({" loss", "loss ", "cost ", " nll", " xent", "cross entropy", "crossentropy"});
  const bool is_error = has({"error", "perplexity", "ppl ", "mse "});
  const bool is_speed = has({" fps ", " throughput ", " per sec ", " per second "});
  const bool is_lower =
      is_loss || is_error ||
      has({" err ", " msle ", " rmsle ", " mae ", " mape ", " wer ", " cer ", " fid ", " regret "});
  const bool is_higher = has({" acc ",
                              " accuracy ",
                              " auc ",
                              " auroc ",
                              " auprc ",
                              " f1 ",
                              " precision ",
                              " recall ",
                              " iou ",
                              " miou ",
                              " ap ",
                              " map ",
                              " dice ",
                              " top ",
                              " r2 ",
                              " mcc ",
                              " kappa ",
                              " ndcg ",
                              " mrr ",
                              " bleu ",
                              " rouge ",
                              " meteor ",
                              " psnr ",
                              " ssim ",
                              " exact match ",
                              " pearson ",
                              " pearsonr ",
                              " spearman ",
                              " spearmanr ",
                              " correlation ",
                              " explained variance ",
                              " rew ",
                              " reward ",
                              " rewards ",
                              " return ",
                              " returns ",
                              " score ",
                              " scores ",
                              " success ",
                              " win ",
                              " wins ",
                              " elbo "});
  TagMeaning meaning{.is_loss = is_loss};
  if (is_lower || is_higher || is_speed) meaning.goal = is_lower ? Goal::kMin : Goal::kMax;
  // Keras logs each validation metric a second time, "vs iterations".
  meaning.is_result = (is_lower || is_higher) && !is_speed && !has({" vs iterations "});
  return meaning;
}

}  // namespace loupe
