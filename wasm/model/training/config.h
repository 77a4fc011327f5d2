// The settings that a training was started with, gathered from its files and summaries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/reflect.h"
#include "base/result.h"

namespace loupe {

struct Training;

// No member holds a secret: see secrets.h.
struct ConfigEntry {
  std::string key;   // Nested keys are joined with dots.
  std::string json;  // A number, string, bool, null or list. See Setting::AsJson().
  std::string text;  // These two as in HparamValue.
  std::optional<double> number;
  bool is_secret = false;  // All or part of the value is masked.
  std::string source;      // The path of a file, or a tag.
  LOUPE_FIELDS(ConfigEntry, key, json, text, number, is_secret, source)
};

struct Config {
  std::vector<ConfigEntry> entries;  // In order of key.
  std::vector<Problem> problems;     // Of the sources that could not be read.
  LOUPE_FIELDS(Config, entries, problems)
};

// Where a secret lies.
struct SecretPlace {
  std::string key;  // Empty if it belongs to no key, as in a comment or a broken file.
  std::string path;
  LOUPE_FIELDS(SecretPlace, key, path)
};

// The configs of a unit's trainings. Sources are read on first use, which may be pending, and are
// not parsed again until they change.
class Configs {
 public:
  virtual ~Configs() = default;

  // Reads nothing. It is empty if the training has no source of a config, and changes when one
  // does, for as long as the unit is open.
  virtual std::string VersionOf(const Training& training) = 0;

  // Fails only as pending.
  virtual Result<Config> Of(const Training& training) = 0;

  // What the unit's files would give away, values that a later source overrides included.
  virtual Result<std::vector<SecretPlace>> Secrets() = 0;

  // The text of a summary with its secrets masked. Nullopt if the tag is not one of a config.
  virtual std::optional<std::string> MaskedSummary(Bytes tag, Bytes text) const = 0;
};

}  // namespace loupe
