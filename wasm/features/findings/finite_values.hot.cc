#include "features/findings/finite_values.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace loupe {
namespace {

constexpr uint32_t kRowsAtOnce = 256;

void ReadRows(const Series& series, const ShownPoints& shown, uint32_t row,
              std::span<double> values) {
  if (shown.are_all()) return series.numbers().Read(row, values);
  for (double& value : values) value = series.number(shown[row++]);
}

// Without a branch, so that it is done several at a time.
bool IsFiniteThroughout(std::span<const double> values) {
  uint32_t broken = 0;
  for (const double value : values) broken |= static_cast<uint32_t>(!(std::abs(value) < INFINITY));
  return broken == 0;
}

}  // namespace

FiniteValues::FiniteValues(const Series& series, const ShownPoints& shown) {
  values.reserve(shown.size());
  std::array<double, kRowsAtOnce> buffer{};
  for (uint32_t row = 0; row < shown.size(); row += kRowsAtOnce) {
    const std::span some(buffer.data(), std::min(kRowsAtOnce, shown.size() - row));
    ReadRows(series, shown, row, some);
    ends_finite = std::isfinite(some.back());
    if (IsFiniteThroughout(some)) {
      values.insert(values.end(), some.begin(), some.end());
      continue;
    }
    for (const double value : some) {
      std::isfinite(value) ? values.push_back(value) : gaps.push_back(values.size());
    }
  }
}

bool AreAllFinite(const Series& series, const ShownPoints& shown) {
  std::array<double, kRowsAtOnce> buffer{};
  for (uint32_t row = 0; row < shown.size(); row += buffer.size()) {
    const std::span values(buffer.data(), std::min<size_t>(buffer.size(), shown.size() - row));
    ReadRows(series, shown, row, values);
    if (!IsFiniteThroughout(values)) return false;
  }
  return true;
}

}  // namespace loupe
