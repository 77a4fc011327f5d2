#include "features/checkpoints/renames.h"
#include "model/weights/object_graph.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

namespace loupe {
namespace {

// With more pairs than about this, a tensor is tried only against those near its place in the
// order.
constexpr size_t kMostTrials = 200'000;
constexpr size_t kMostWords = 40;

// Counters and flags are equal by chance.
constexpr uint64_t kFewestTellingElements = 4;

struct Name {
  explicit Name(const RenameSide& side) : is_slot(side.is_optimizer_state) {
    const std::string_view path = side.key.substr(0, side.key.find(kVariableSuffix));
    leaf = path.substr(path.rfind('/') + 1);
    // Words are runs of letters or of digits, kept as hashes.
    int previous = 0;
    for (const unsigned char letter : path) {
      const int kind = std::isdigit(letter) ? 1 : (std::isalpha(letter) || letter > 127 ? 2 : 0);
      if (kind != 0 && kind != previous) words.push_back(0);
      if (kind != 0) words.back() = words.back() * 131 + std::tolower(letter);
      previous = kind;
    }
    if (words.size() > kMostWords) words.erase(words.begin(), words.end() - kMostWords);
  }

  bool is_slot;
  std::string_view leaf;
  std::vector<uint32_t> words;
};

// The share of their words that both have in the same order, from 0 to 1.
double Likeness(const Name& a, const Name& b) {
  std::vector<size_t> common(b.words.size() + 1);
  for (const uint32_t word : a.words) {
    size_t diagonal = 0;
    for (size_t j = 0; j < b.words.size(); ++j) {
      const size_t best = word == b.words[j] ? diagonal + 1 : std::max(common[j], common[j + 1]);
      diagonal = common[j + 1];
      common[j + 1] = best;
    }
  }
  return 2.0 * common.back() / std::max<size_t>(a.words.size() + b.words.size(), 1);
}

// Zero if the two should not be paired.
double ScoreOf(const Name& a, const Name& b, bool have_same_values) {
  if (a.is_slot != b.is_slot) return 0;
  const double likeness = Likeness(a, b);
  const bool have_same_leaf = a.leaf == b.leaf;
  if (!have_same_leaf && likeness < (have_same_values ? 0.5 : 0.66)) return 0;
  return likeness + (have_same_leaf ? 0.5 : 0) + (have_same_values ? 1 : 0);
}

}  // namespace

std::vector<GuessedRename> GuessRenames(const std::vector<RenameSide>& removed,
                                        const std::vector<RenameSide>& added) {
  if (removed.empty() || added.empty()) return {};
  std::multimap<double, GuessedRename> by_demerit;

  std::map<uint32_t, std::pair<std::vector<size_t>, std::vector<size_t>>> by_fingerprint;
  for (size_t i = 0; i < removed.size(); ++i) {
    if (const auto& known = removed[i].fingerprint) by_fingerprint[*known].first.push_back(i);
  }
  for (size_t i = 0; i < added.size(); ++i) {
    if (const auto& known = added[i].fingerprint) by_fingerprint[*known].second.push_back(i);
  }
  for (const auto& [fingerprint, sides] : by_fingerprint) {
    const auto& [froms, tos] = sides;
    if (froms.size() == 1 && tos.size() == 1 && added[0].elements >= kFewestTellingElements) {
      by_demerit.insert({-10, {froms[0], tos[0]}});
    }
  }

  std::vector<Name> new_names;
  new_names.reserve(added.size());
  for (const RenameSide& side : added) new_names.emplace_back(side);
  const size_t reach = std::max<size_t>(kMostTrials / 2 / removed.size(), 4);
  for (size_t from = 0; from < removed.size(); ++from) {
    const Name name(removed[from]);
    const auto place = static_cast<size_t>(uint64_t{from} * added.size() / removed.size());
    const size_t end = std::min(place + reach + 1, added.size());
    for (size_t to = place - std::min(place, reach); to < end; ++to) {
      const double score =
          ScoreOf(name, new_names[to],
                  removed[from].fingerprint && removed[from].fingerprint == added[to].fingerprint);
      const double shift = std::abs(1.0 * to - 1.0 * place) / added.size();
      if (score > 0) by_demerit.insert({shift * 1e-3 - score, {from, to}});
    }
  }

  std::vector<GuessedRename> renames;
  std::vector<bool> is_from_taken(removed.size());
  std::vector<bool> is_to_taken(added.size());
  for (const auto& [demerit, rename] : by_demerit) {
    if (is_from_taken[rename.from] || is_to_taken[rename.to]) continue;
    is_from_taken[rename.from] = is_to_taken[rename.to] = true;
    renames.push_back(rename);
  }
  return renames;
}

}  // namespace loupe
