#include "features/projector/label_uses.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/decimal.h"
#include "base/search_key.h"
#include "base/text.h"

namespace loupe {
namespace {

using Counts = std::map<std::string_view, uint32_t>;

// Gives up once there are over `most` different values.
Counts CountValues(const Labels& labels, size_t column, size_t points, size_t most = SIZE_MAX) {
  Counts counts;
  for (size_t row = 0; row < points && counts.size() <= most; ++row) {
    const std::string_view value = labels.At(row, column);
    if (!value.empty()) ++counts[value];
  }
  return counts;
}

bool IsNumeric(const Labels& labels, size_t column) {
  for (size_t row = 0; row < labels.size(); ++row) {
    const std::string_view value = labels.At(row, column);
    if (!value.empty() && !ParseDecimal(value)) return false;
  }
  return true;
}

std::optional<double> FiniteNumber(std::string_view text) {
  const std::optional<double> number = ParseDecimal(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

void Shade(const Labels& labels, size_t column, PointColours& colours) {
  std::string& codes = colours.codes.bytes;
  for (size_t row = 0; row < codes.size(); ++row) {
    const std::optional<double> number = FiniteNumber(labels.At(row, column));
    if (!number) continue;
    colours.min = std::min(colours.min.value_or(*number), *number);
    colours.max = std::max(colours.max.value_or(*number), *number);
  }
  for (size_t row = 0; row < codes.size(); ++row) {
    const std::optional<double> number = FiniteNumber(labels.At(row, column));
    if (!number) continue;
    const double span = *colours.max / 2 - *colours.min / 2;  // Halves cannot overflow.
    const double share = span > 0 ? (*number / 2 - *colours.min / 2) / span : 0;
    codes[row] = static_cast<char>(std::lround(share * (PointColours::kShades - 1)));
  }
}

void Classify(const Labels& labels, size_t column, PointColours& colours) {
  std::string& codes = colours.codes.bytes;
  const Counts counts = CountValues(labels, column, codes.size());
  std::vector<const Counts::value_type*> commonest;
  for (const auto& entry : counts) {
    const auto is_rarer = [&](const auto* other) { return other->second < entry.second; };
    commonest.insert(std::find_if(commonest.begin(), commonest.end(), is_rarer), &entry);
    if (commonest.size() > PointColours::kMostClasses) commonest.pop_back();
  }
  std::map<std::pair<double, std::string_view>, uint32_t> in_order;
  for (const auto* entry : commonest) {
    in_order[{FiniteNumber(entry->first).value_or(INFINITY), entry->first}] = entry->second;
  }
  Counts code_of;
  for (const auto& [key, count] : in_order) {
    code_of[key.second] = colours.classes.size();
    colours.classes.push_back({ToUtf8(key.second.substr(0, 200)), count});
  }
  for (size_t row = 0; row < codes.size(); ++row) {
    const auto code = code_of.find(labels.At(row, column));
    if (code != code_of.end()) codes[row] = static_cast<char>(code->second);
  }
}

}  // namespace

PointColours ColourByColumn(const Labels& labels, size_t column, size_t points) {
  constexpr size_t kMost = PointColours::kMostClasses;
  constexpr auto kOther = static_cast<char>(PointColours::kOther);
  PointColours colours;
  std::string& codes = colours.codes.bytes;
  codes.assign(points, kOther);
  const bool is_scale =
      CountValues(labels, column, points, kMost).size() > kMost && IsNumeric(labels, column);
  (is_scale ? Shade : Classify)(labels, column, colours);
  colours.others = std::count(codes.begin(), codes.end(), kOther);
  return colours;
}

std::optional<uint32_t> ColumnToColourBy(const Labels& labels) {
  const size_t most = std::min(PointColours::kMostClasses, labels.size() / 2);
  for (uint32_t column = 0; column < labels.columns().size(); ++column) {
    const size_t values = CountValues(labels, column, labels.size(), most).size();
    if (values > 1 && values <= most) return column;
  }
  return std::nullopt;
}

uint32_t ColumnToNameBy(const Labels& labels) {
  for (uint32_t column = 0; column < labels.columns().size(); ++column) {
    if (!IsNumeric(labels, column)) return column;
  }
  return 0;
}

std::vector<uint32_t> SearchLabels(const Labels& labels, size_t column, size_t points,
                                   std::string_view text) {
  const std::string key = SearchKey(text);
  std::array<std::vector<uint32_t>, 3> ranks;
  for (uint32_t row = 0; row < std::min(points, labels.size()); ++row) {
    const std::string label = SearchKey(labels.At(row, column));
    const size_t at = label.find(key);
    if (at != std::string::npos) ranks[label == key ? 0 : (at == 0 ? 1 : 2)].push_back(row);
  }
  for (const size_t rank : {1, 2}) {
    ranks[0].insert(ranks[0].end(), ranks[rank].begin(), ranks[rank].end());
  }
  return std::move(ranks[0]);
}

}  // namespace loupe
