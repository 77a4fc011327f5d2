#include "features/findings/phrases.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "base/text.h"

namespace loupe {
namespace {

std::string Whole(double value) {
  return (value < 0 ? "-" : "") + WithCommas(static_cast<uint64_t>(std::round(std::abs(value))));
}

}  // namespace

std::string Rounded(double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
  if (std::abs(value) >= 999.5 && std::abs(value) < 1e6) return Whole(value);
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g", value);
  return text.data();
}

std::string StepPhrase(double step) { return "step " + Whole(step); }

std::string Lasting(double seconds) {
  if (seconds < 120) return Rounded(seconds) + " s";
  if (seconds < 7200) return Rounded(std::round(seconds / 60)) + " min";
  return Rounded(std::round(seconds / 360) / 10) + " h";
}

}  // namespace loupe
