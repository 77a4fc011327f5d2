// Fast parsing of decimal numbers, for text files that hold millions of them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace loupe {

// Parses a decimal number, "nan", "inf" or "infinity". Returns nullopt if `text` holds anything
// else, even a space. It rounds as strtod does, and is many times faster, since WebAssembly
// computes that in software with 128 bits.
std::optional<double> ParseDecimal(std::string_view text);

// As ParseDecimal(), for the number that `text` begins with, which it then removes.
std::optional<double> TakeDecimal(std::string_view& text);

// Appends the numbers of `line` to `numbers`. Tabs or spaces separate them, and each may be in
// quotes. Stops at the first word that is not a number and returns it, as a view into `line`.
std::optional<std::string_view> ParseNumbers(std::string_view line, std::vector<float>& numbers);

}  // namespace loupe
