#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace loupe {

// A decimal number, "nan", "inf" or "infinity", with nothing around it. Good to about 15 digits,
// and many times faster than strtod, which computes with 128 bits in software here.
std::optional<double> ParseDecimal(std::string_view text);

// Appends the numbers of a line, which tabs or spaces separate and quotes may surround. Returns the
// first word that is not one.
std::optional<std::string_view> ParseNumbers(std::string_view line, std::vector<float>& numbers);

}  // namespace loupe
