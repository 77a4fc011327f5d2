#include "features/checkpoints/series.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "features/checkpoints/roles.h"
#include "model/weights/shard_numbering.h"

namespace loupe {
namespace {

constexpr std::string_view kStepWords =
    " step steps iter iters iteration iterations it update updates ";
constexpr std::string_view kEpochWords = " epoch epochs ep e ";
constexpr std::string_view kSaveWords =
    " checkpoint checkpoints ckpt ckpts chkpt cp save snapshot ";
constexpr std::string_view kIdentityWords =
    " seed fold rank run trial version v exp experiment job task split shard part worker tp pp "
    "layer expert consolidated lr wd bs dim ";
constexpr std::string_view kAliasWords = " last latest best final ";

// `name` with its shard's numbers spelled in letters, which keeps them out of the series.
std::string WithShardNumbersHidden(std::string_view name) {
  const std::optional<ShardNumbering> shard = NumberingOf(name);
  if (!shard) return std::string(name);
  std::string numbers = std::to_string(shard->number) + "-" + std::to_string(shard->count);
  for (char& c : numbers) c = static_cast<char>(c + 'a' - '0');
  return shard->rest + numbers;
}

// A word or a number of a file's or a folder's name. What lies between them is dropped.
struct NameToken {
  std::string text;
  bool is_number = false;  // "nan" and "inf" are numbers.
  bool is_whole = false;
  bool is_glued = false;  // It follows a letter.
  std::string label;      // Of a number: the word just before it, in lower case.

  bool is_metric() const {
    return is_number && (!is_whole || IsMetricWord(label) || label == "f" || label == "top");
  }
  bool is_identity() const { return is_number && IsAmong(label, kIdentityWords); }
  bool may_count() const { return is_number && !is_metric() && !is_identity(); }
  bool is_labelled() const {
    return may_count() && (IsAmong(label, kStepWords) || IsAmong(label, kEpochWords) ||
                           IsAmong(label, kSaveWords));
  }
  double value() const { return std::strtod(text.c_str(), nullptr); }
};

using NameTokens = std::vector<NameToken>;

NameTokens TokensOf(std::string_view name) {
  const auto at = [name](size_t i) -> unsigned char { return i < name.size() ? name[i] : ' '; };
  const auto is_letter = [&at](size_t i) { return std::isalpha(at(i)) || at(i) > 127; };
  const auto after_digits = [&at](size_t i) {
    while (std::isdigit(at(i))) ++i;
    return i;
  };
  NameTokens tokens;
  const auto add_number = [&](size_t begin, size_t end, bool is_whole) {
    std::vector<std::string> words;
    if (!tokens.empty() && !tokens.back().is_number) words = WordsOf(tokens.back().text);
    tokens.push_back({std::string(name.substr(begin, end - begin)), true, is_whole,
                      begin > 0 && is_letter(begin - 1), words.empty() ? "" : words.back()});
  };
  for (size_t begin = 0, end = 0; begin < name.size(); begin = std::max(end, begin + 1)) {
    if (std::isdigit(at(begin))) {
      const size_t whole_end = end = after_digits(begin);
      if (at(end) == '.' && std::isdigit(at(end + 1))) end = after_digits(end + 1);
      const bool has_sign = at(end + 1) == '-' || at(end + 1) == '+';
      if (at(end) == 'e' && has_sign && std::isdigit(at(end + 2))) end = after_digits(end + 2);
      add_number(begin, end, end == whole_end);
    } else if (is_letter(begin)) {
      for (end = begin; is_letter(end);) ++end;
      const std::string_view word = name.substr(begin, end - begin);
      // The "5" of ".h5" counts nothing.
      if ((word == "h" || word == "hdf") && name.substr(end) == "5") return tokens;
      const bool ends_in_number =
          word.ends_with("nan") || word.ends_with("NaN") || word.ends_with("inf");
      const size_t word_end = ends_in_number ? end - 3 : end;
      if (word_end > begin) tokens.push_back({std::string(name.substr(begin, word_end - begin))});
      if (ends_in_number) add_number(word_end, end, false);
    }
  }
  return tokens;
}

// A folder that has only a number may as well be a seed's or a job's.
bool IsFolderOfOneSave(const NameTokens& tokens, std::string_view parent) {
  if (std::ranges::any_of(tokens, &NameToken::is_labelled)) return true;
  if (tokens.size() != 1 || !tokens[0].may_count()) return false;
  const double number = tokens[0].value();
  return HasWordAmong(parent, kSaveWords) || (number >= 100 && std::fmod(number, 50) == 0);
}

// The part of the path that counts the saves, if any does.
std::optional<size_t> CountingPart(const std::vector<std::string_view>& parts) {
  const NameTokens file = TokensOf(parts.back());
  const auto is_clear = [](const NameToken& token) {
    return token.is_labelled() || (token.may_count() && !token.is_glued);
  };
  if (std::ranges::any_of(file, is_clear)) return parts.size() - 1;
  for (size_t i = parts.size() - 1; i-- > 0;) {
    if (IsFolderOfOneSave(TokensOf(parts[i]), i > 0 ? parts[i - 1] : "")) return i;
  }
  const auto varies = [](const NameToken& token) {
    return token.is_number && !token.is_identity();
  };
  if (std::ranges::any_of(file, varies)) return parts.size() - 1;
  return std::nullopt;
}

// Appends the counting part of a path to the keys, and takes its counters.
void AddCountingPart(const NameTokens& tokens, SeriesName& series) {
  const bool has_clear_counter = std::ranges::any_of(tokens, [](const NameToken& token) {
    return token.is_labelled() || (token.may_count() && !token.is_glued);
  });
  for (const NameToken& token : tokens) {
    // As the 50 of "resnet50_epoch3" does.
    const bool names_model =
        has_clear_counter && token.may_count() && token.is_glued && !token.is_labelled();
    if (!token.is_number || token.is_identity() || names_model) {
      series.key += token.text + '\0';
      if (token.is_identity() || series.counters.empty()) series.family += token.text + '\0';
      continue;
    }
    if (!series.key.ends_with('\1')) series.key += '\1';
    if (!token.may_count()) continue;
    series.counters.push_back(token.value());
    if (IsAmong(token.label, kStepWords)) series.step = token.value();
    if (IsAmong(token.label, kEpochWords)) series.epoch = token.value();
  }
}

// The lower, the better `key` names the step or the epoch. Zero if it does not name it at all.
size_t DistanceOf(std::string_view key, std::string_view names) {
  const size_t cut = key.find_last_of("/.") + 1;
  std::string leaf;
  for (const std::string& word : WordsOf(key.substr(cut))) leaf += word;
  const size_t rank = names.find(" " + leaf + " ");
  const auto depth =
      static_cast<size_t>(std::ranges::count_if(key, [](char c) { return c == '/' || c == '.'; }));
  // A scheduler counts its own calls, and a config says how far training is to go.
  constexpr std::string_view kOthers =
      " scheduler schedulers args arg config cfg conf hyper hparams params opt opts options ";
  if (rank == std::string_view::npos || depth > 2 || HasWordAmong(key.substr(0, cut), kOthers))
    return 0;
  return 1 + depth * names.size() + rank;
}

Result<std::optional<double>> StoredCount(const Weights& weights, std::string_view names) {
  std::optional<double> count;
  size_t nearest = SIZE_MAX;
  const auto is_nearer = [&](std::string_view key) {
    const size_t distance = DistanceOf(key, names);
    if (distance == 0 || distance >= nearest) return false;
    nearest = distance;
    return true;
  };
  for (const PlainValue& value : weights.plain_values) {
    if (value.number && is_nearer(value.key)) count = value.number;
  }
  const WeightEntry* scalar = nullptr;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.elements != 1 || entry.problem || !InfoOf(entry.dtype).is_real()) continue;
    // A parameter's own count of steps lags if it was frozen for a while.
    if (!entry.parameter_key.empty()) continue;
    const Bytes name = entry.name();
    if (is_nearer(name.substr(0, name.find(kVariableSuffix)))) scalar = &entry;
  }
  if (scalar != nullptr) {
    const Result<Tensor> read = weights.ReadElements(*scalar, 0, 1);
    if (!read && IsPending(read.problem())) return Pending();
    if (!read) return {std::nullopt};
    double number = 0;
    InfoOf(scalar->dtype).widen(read->Element(0).data(), {&number, 1});
    // The step of a quantizer is a weight.
    if (number == std::floor(number)) count = number;
  }
  if (count && !(std::isfinite(*count) && *count >= 0)) count.reset();
  return count;
}

}  // namespace

SeriesName SeriesNameOf(std::string_view name) {
  const std::string text = WithShardNumbersHidden(name);
  const std::vector<std::string_view> parts = Split(text, "/");
  const std::optional<size_t> counting = CountingPart(parts);
  SeriesName series{.is_alias = !counting && HasWordAmong(parts.back(), kAliasWords)};
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i == counting) {
      AddCountingPart(TokensOf(parts[i]), series);
    } else {
      series.key += parts[i];
      series.family += parts[i];
    }
    series.key += '/';
    series.family += '/';
  }
  // Files of two formats are two series.
  const std::string_view ending = parts.back().substr(parts.back().rfind('.') + 1);
  if (IsAmong(ending, " safetensors pt pth ckpt bin tar keras h5 hdf5 npz json ")) {
    series.family += ending;
  }
  return series;
}

Result<TrainingProgress> StoredProgressOf(const Weights& weights) {
  const auto step =
      StoredCount(weights, " globalstep step steps iternum iteration iterations iter numupdates ");
  const auto epoch = StoredCount(weights, " epoch currentepoch ");
  if (!step || !epoch) return Pending();
  return TrainingProgress{*step, *epoch};
}

std::optional<std::string> ModelSignatureOf(const Weights& weights) {
  if (weights.why_incomplete || !weights.nodes.empty() || weights.place.position)
    return std::nullopt;
  const WeightEntry* largest = nullptr;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.problem) return std::nullopt;
    if (entry.role != TensorRole::kParameter) continue;
    if (largest == nullptr || entry.elements > largest->elements) largest = &entry;
  }
  if (largest == nullptr) return std::nullopt;
  return largest->name() + FormatShape(largest->shape);
}

uint32_t RankInFolder(const SeriesPlace& place) {
  if (place.position) return *place.position + 1;
  return place.is_latest ? UINT32_MAX : 0;
}

}  // namespace loupe
