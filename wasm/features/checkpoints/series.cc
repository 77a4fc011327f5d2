#include "features/checkpoints/series.h"

#include "model/weights/shard_numbering.h"

namespace loupe {
namespace {

constexpr std::string_view kDigits = "0123456789";

// `name` with its shard's numbers spelled in letters, which keeps them out of the series.
std::string WithShardNumbersHidden(std::string_view name) {
  const std::optional<ShardNumbering> shard = NumberingOf(name);
  if (!shard) return std::string(name);
  std::string numbers = std::to_string(shard->number) + "-" + std::to_string(shard->count);
  for (char& c : numbers) c = static_cast<char>(c + 'a' - '0');
  return shard->rest + numbers;
}

}  // namespace

std::string SeriesKeyOf(std::string_view name) {
  std::string text = WithShardNumbersHidden(name);
  const size_t last_digit = text.find_last_of(kDigits);
  if (last_digit == std::string::npos) return text;
  const auto is_digit = [&text](size_t at) { return kDigits.find(text[at]) != std::string::npos; };
  size_t at = text.rfind('/', last_digit) + 1;
  std::string key = text.substr(0, at);
  while (at < text.size()) {
    if (!is_digit(at)) {
      key += text[at++];
      continue;
    }
    key += '\0';
    while (is_digit(at)) ++at;
    if (text[at] != '.' || !is_digit(at + 1)) continue;
    for (++at; is_digit(at);) ++at;
  }
  return key;
}

std::optional<std::string> ModelSignatureOf(const Weights& weights) {
  if (weights.why_incomplete || !weights.nodes.empty() || weights.place.position)
    return std::nullopt;
  const WeightEntry* largest = nullptr;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.problem) return std::nullopt;
    if (largest == nullptr || entry.elements > largest->elements) largest = &entry;
  }
  if (largest == nullptr) return std::nullopt;
  return largest->key + FormatShape(largest->shape);
}

uint32_t RankInFolder(const SeriesPlace& place) {
  if (place.position) return *place.position + 1;
  return place.is_latest ? UINT32_MAX : 0;
}

}  // namespace loupe
