#include "features/findings/finite_values.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace loupe {
namespace {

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

FiniteValues::FiniteValues(const Series& series, const ShownPoints& shown) : values(shown.size()) {
  ReadRows(series, shown, 0, values);
  if (IsFiniteThroughout(values)) return;
  ends_finite = std::isfinite(values.back());
  for (uint32_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) continue;
    values[rows.size()] = values[row];
    rows.push_back(row);
  }
  values.resize(rows.size());
}

bool AreAllFinite(const Series& series, const ShownPoints& shown) {
  std::array<double, 512> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled.
  for (uint32_t row = 0; row < shown.size(); row += buffer.size()) {
    const std::span values(buffer.data(), std::min<size_t>(buffer.size(), shown.size() - row));
    ReadRows(series, shown, row, values);
    if (!IsFiniteThroughout(values)) return false;
  }
  return true;
}

}  // namespace loupe
