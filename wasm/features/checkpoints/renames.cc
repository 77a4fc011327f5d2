#include "features/checkpoints/renames.h"

#include <algorithm>
#include <array>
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
    const std::string_view path = side.path;
    leaf = path.substr(path.find_last_of("/.") + 1);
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

constexpr std::array<std::string_view, 4> kWrappers = {
    "module.", "_orig_mod.", "_fsdp_wrapped_module.", "_checkpoint_wrapped_module."};
constexpr size_t kMostPrefixParts = 3;
constexpr size_t kMostPrefixes = 4;

// An ending that more paths share, such as "weight", tells nothing.
constexpr size_t kMostAlike = 4;

// A path as the piece that is taken out of it, and the rest with dots for slashes.
struct CutPath {
  size_t index = 0;
  std::string piece;
  std::string rest;
};

std::string Dotted(std::string_view path) {
  std::string dotted(path);
  std::ranges::replace(dotted, '/', '.');
  return dotted;
}

CutPath WithoutWrappers(size_t index, std::string_view path) {
  CutPath cut{index};
  while (!path.empty()) {
    const size_t end = path.find_first_of("/.");
    const std::string_view part = end == std::string_view::npos ? path : path.substr(0, end + 1);
    const bool is_wrapper = std::ranges::find(kWrappers, part) != kWrappers.end();
    if (!is_wrapper) cut.rest += Dotted(part);
    if (is_wrapper && !cut.piece.ends_with(part)) cut.piece += part;
    path.remove_prefix(part.size());
  }
  return cut;
}

// Each way to cut a short prefix off each path that is not taken, by what is left.
std::map<std::string, std::vector<CutPath>> ByEnding(const std::vector<RenameSide>& sides,
                                                     const std::vector<bool>& is_taken) {
  std::map<std::string, std::vector<CutPath>> cuts;
  for (size_t i = 0; i < sides.size(); ++i) {
    const std::string_view path = sides[i].path;
    for (size_t parts = 0, at = 0; !is_taken[i] && parts <= kMostPrefixParts; ++parts) {
      cuts[Dotted(path.substr(at))].push_back({i, std::string(path.substr(0, at))});
      at = path.find_first_of("/.", at) + 1;
      if (at == 0) break;
    }
  }
  return cuts;
}

class PrefixFinder {
 public:
  PrefixFinder(const std::vector<RenameSide>& removed, const std::vector<RenameSide>& added)
      : removed_(removed),
        added_(added),
        is_from_taken_(removed.size()),
        is_to_taken_(added.size()) {}

  std::vector<PrefixRename> Find() {
    PairWrapped();
    for (size_t i = 0; i < kMostPrefixes && PairByCommonestPrefix();) ++i;
    return std::move(found_);
  }

 private:
  void Take(GuessedRename rename, PrefixChange prefix) {
    is_from_taken_[rename.from] = is_to_taken_[rename.to] = true;
    found_.push_back({rename, std::move(prefix)});
  }

  void PairWrapped() {
    std::map<std::string, CutPath> olds;
    for (size_t i = 0; i < removed_.size(); ++i) {
      const CutPath cut = WithoutWrappers(i, removed_[i].path);
      olds.try_emplace(cut.rest, cut);
    }
    for (size_t i = 0; i < added_.size(); ++i) {
      const CutPath now = WithoutWrappers(i, added_[i].path);
      if (const auto old = olds.extract(now.rest)) {
        Take({old.mapped().index, i}, {old.mapped().piece, now.piece});
      }
    }
  }

  // Returns whether a prefix explains at least half of what is left on one side.
  bool PairByCommonestPrefix() {
    const auto news = ByEnding(added_, is_to_taken_);
    std::map<std::pair<std::string, std::string>, std::vector<GuessedRename>> by_prefix;
    for (const auto& [rest, olds] : ByEnding(removed_, is_from_taken_)) {
      const auto alike = news.find(rest);
      if (alike == news.end() || std::max(olds.size(), alike->second.size()) > kMostAlike) continue;
      for (const CutPath& old : olds) {
        for (const CutPath& now : alike->second) {
          if (*removed_[old.index].shape != *added_[now.index].shape) continue;
          by_prefix[{old.piece, now.piece}].push_back({old.index, now.index});
        }
      }
    }
    // Of equals this is the first, and so the shortest.
    const auto best = std::ranges::max_element(by_prefix, {},
                                               [](const auto& rule) { return rule.second.size(); });
    const size_t left = std::min(removed_.size(), added_.size()) - found_.size();
    if (best == by_prefix.end() || best->second.size() < std::max<size_t>(2, (left + 1) / 2)) {
      return false;
    }
    for (const GuessedRename rename : best->second) {
      if (is_from_taken_[rename.from] || is_to_taken_[rename.to]) continue;
      Take(rename, {best->first.first, best->first.second});
    }
    return true;
  }

  const std::vector<RenameSide>& removed_;
  const std::vector<RenameSide>& added_;
  std::vector<bool> is_from_taken_;
  std::vector<bool> is_to_taken_;
  std::vector<PrefixRename> found_;
};

}  // namespace

std::vector<PrefixRename> FindPrefixRenames(const std::vector<RenameSide>& removed,
                                            const std::vector<RenameSide>& added) {
  if (removed.empty() || added.empty()) return {};
  return PrefixFinder(removed, added).Find();
}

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
