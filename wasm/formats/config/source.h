// One file or summary of a config, as entries whose secrets are masked.
#pragma once

#include <string>
#include <vector>

#include "model/series/setting.h"
#include "model/training/config.h"

namespace loupe {

struct ConfigSource {
  enum class Syntax { kYaml, kJson, kJsonSummary, kTableSummary };

  // `text` is decoded already. `name` is a path or a tag, and `prefix` goes before each key. Anyone
  // may log any text under the tag of a summary, so one of another syntax gives neither entries nor
  // a problem.
  static ConfigSource Parse(Bytes text, Syntax syntax, const std::string& name, Bytes prefix);

  // A source of which nothing could be read.
  static ConfigSource Failed(Problem problem, const std::string& name);

  void Add(std::string key, Setting value, const std::string& name);

  std::vector<ConfigEntry> entries;  // Of two with one key, the later counts.
  std::optional<Problem> problem;
  bool has_stray_secret = false;  // In text that gave no entry.
};

// Leaves the rest of the text as it is.
std::string MaskSummaryText(Bytes text, ConfigSource::Syntax syntax);

}  // namespace loupe
