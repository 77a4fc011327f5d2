// The words of a tag's name, for guessing what it means.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace loupe {

// One of 64 bits for each two neighbouring characters. A text lacks any phrase that has a bit which
// it has not, so most of the hundreds of phrases that are tried on a name cost no search.
constexpr uint64_t PairBitsOf(std::string_view text) {
  uint64_t bits = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    bits |= uint64_t{1} << (static_cast<unsigned char>(text[i - 1]) * 11U +
                            static_cast<unsigned char>(text[i])) %
                               64;
  }
  return bits;
}

// In lower case. A space at either end stands for the end of a word.
struct Phrase {
  // NOLINTNEXTLINE(google-explicit-constructor): lists of phrases are written as lists of literals.
  consteval Phrase(const char* literal) : text(literal), pair_bits(PairBitsOf(text)) {}

  std::string_view text;
  uint64_t pair_bits;
};

// Words end at anything but a letter, and where lower case turns to upper: "eval/top1Acc". A digit
// stays with a single letter before it, as in "f1", and is otherwise dropped.
class Words {
 public:
  explicit Words(std::string_view name);

  // Whether it has any of the phrases.
  bool Has(std::initializer_list<Phrase> phrases) const;

  // Whether each word is one of `allowed`, or only says when and on what a number was taken.
  bool HasOnly(std::initializer_list<std::string_view> allowed) const;

 private:
  std::string words_;  // With a space before and after each.
  uint64_t pair_bits_ = 0;
};

// Whether a word in lower case names a part of the data, as "train" and "val" do.
bool NamesSplit(std::string_view word);

}  // namespace loupe
