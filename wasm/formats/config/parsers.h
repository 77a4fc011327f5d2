// Reads the texts in which trainers write their settings. Nothing in them is run.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/result.h"
#include "model/series/setting.h"

namespace loupe {

// docs/limits.md lists these for users. Each holds for one file or summary.
constexpr size_t kMaxConfigBytes = 4 << 20;  // Also with its aliases and keys written out.
constexpr size_t kMaxConfigDepth = 64;
constexpr size_t kMaxConfigValues = 200'000;
constexpr size_t kMaxConfigKeys = 50'000;

// These fail with "bad_config", whose message gives the line and never quotes the text.
Result<Setting> ParseJsonConfig(Bytes text);  // With Python's NaN, Infinity and -Infinity.
Result<Setting> ParseYamlConfig(Bytes text);

// CleanRL's Markdown table, headed `param` and `value`. Nullopt for any other text.
std::optional<Setting> ParseParamTable(Bytes text);

// A decimal number, with or without a point and an exponent. Nullopt for any other text, and for a
// number that is too large for a double, which may be a hash such as 12e34567.
std::optional<Setting> ParseNumberSetting(Bytes text);

// Of members with one key, keeps the last.
void DropRepeatedKeys(Setting& mapping);

// `line` counts from 1, and 0 stands for none.
Problem BadConfig(const std::string& cause, size_t offset = 0, size_t line = 0);
std::string TooDeep();
std::string TooManyValues();

}  // namespace loupe
