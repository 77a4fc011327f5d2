#include "features/checkpoints/roles.h"

#include <algorithm>
#include <cctype>

namespace loupe {
namespace {

bool HasListed(const std::vector<std::string>& words, std::string_view list) {
  return std::ranges::any_of(words,
                             [list](const std::string& word) { return IsAmong(word, list); });
}

std::vector<std::string> LeafWordsOf(std::string_view path) {
  return WordsOf(path.substr(path.find_last_of("/.") + 1));
}

constexpr std::string_view kWeightWords =
    " weight weights kernel bias gamma beta scale temperature sigma mean var variance embeddings ";

bool IsBookkeeping(const WeightEntry& entry, std::string_view path) {
  const std::vector<std::string> words = WordsOf(path);
  const std::vector<std::string> leaf = LeafWordsOf(path);
  const bool is_record = HasListed(words, " metric metrics history losses callbacks stopping ");
  if (HasListed(leaf, " best lowest highest worst ")) return true;
  if (HasListed(leaf, kWeightWords) && !(entry.shape.empty() && is_record)) return false;
  // An observer of PyTorch's quantization begins with an infinite min_val and max_val.
  const bool is_extreme =
      HasListed(leaf, " min max ") && (entry.elements <= 1 || leaf.back() == "val");
  // The entries of a list have only numbers for names.
  return is_record || is_extreme || (!words.empty() && IsMetricWord(words.back()));
}

}  // namespace

std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  for (const unsigned char letter : name) {
    if (std::isalpha(letter)) {
      if (!std::isalpha(previous) || (std::isupper(letter) && std::islower(previous))) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(std::tolower(letter));
    }
    previous = letter;
  }
  return words;
}

bool IsAmong(std::string_view word, std::string_view list) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

bool HasWordAmong(std::string_view name, std::string_view list) {
  return HasListed(WordsOf(name), list);
}

bool IsMetricWord(std::string_view word) {
  return IsAmong(word,
                 " loss losses acc accuracy metric score error err reward return ppl perplexity "
                 "psnr ssim auc iou miou dice bleu wer cer fid mse mae rmse prec ");
}

TensorRole RoleOf(const WeightEntry& entry, std::string_view path) {
  if (entry.role == TensorRole::kOptimizerState) return entry.role;
  const bool is_small = entry.shape.size() < 2;
  if (is_small && (entry.role == TensorRole::kBookkeeping || IsBookkeeping(entry, path))) {
    return TensorRole::kBookkeeping;
  }
  return HasWordAmong(path, " optimizer optimizers optim ") ? TensorRole::kOptimizerState
                                                            : TensorRole::kParameter;
}

bool IsMask(std::string_view path) {
  const std::vector<std::string> leaf = LeafWordsOf(path);
  return (!leaf.empty() && leaf.back() == "mask") || path.ends_with("masked_bias");
}

}  // namespace loupe
