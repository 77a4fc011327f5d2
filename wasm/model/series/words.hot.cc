#include "model/series/words.h"

#include <algorithm>
#include <array>

namespace loupe {
namespace {

constexpr auto kSplitWords = std::to_array<std::string_view>(
    {"train", "training", "val", "valid", "validation", "eval", "evaluation", "test", "dev"});

constexpr auto kPlainWords = std::to_array<std::string_view>(
    {"",     "epoch", "step",   "batch",   "iter",    "vs",       "iterations", "total",
     "all",  "mean",  "avg",    "average", "running", "global",   "metrics",    "ray",
     "tune", "lm",    "losses", "stats",   "reduced", "smoothed", "hp"});

}  // namespace

Words::Words(std::string_view name) : words_(2 * name.size() + 2, ' ') {
  size_t size = 1;
  size_t letters = 0;
  size_t lower_letters = 0;
  bool follows_digit = false;
  for (const char c : name) {
    const bool is_lower = c >= 'a' && c <= 'z';
    const bool is_upper = c >= 'A' && c <= 'Z';
    const bool is_digit = c >= '0' && c <= '9';
    const bool is_kept = is_lower || is_upper || (is_digit && letters == 1);
    if (letters > 0 && (!is_kept || follows_digit || (is_upper && lower_letters >= 2))) {
      ++size;
      letters = 0;
    }
    lower_letters = is_lower ? lower_letters + 1 : 0;
    follows_digit = is_digit;
    if (!is_kept) continue;
    words_[size++] = is_upper ? static_cast<char>(c - 'A' + 'a') : c;
    ++letters;
  }
  words_.resize(size + 1);
  pair_bits_ = PairBitsOf(words_);
}

bool Words::Has(std::initializer_list<Phrase> phrases) const {
  return std::ranges::any_of(phrases, [this](const Phrase& phrase) {
    return (phrase.pair_bits & ~pair_bits_) == 0 && words_.find(phrase.text) != std::string::npos;
  });
}

bool Words::HasOnly(std::initializer_list<std::string_view> allowed) const {
  for (size_t begin = 1, end = 0; begin < words_.size(); begin = end + 1) {
    end = words_.find(' ', begin);
    const std::string_view word(&words_[begin], end - begin);
    if (std::ranges::count(allowed, word) + std::ranges::count(kPlainWords, word) == 0 &&
        !NamesSplit(word)) {
      return false;
    }
  }
  return true;
}

bool NamesSplit(std::string_view word) { return std::ranges::count(kSplitWords, word) > 0; }

}  // namespace loupe
