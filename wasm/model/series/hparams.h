// The hyperparameters that a run was started with, and the metrics that it announces.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/series/setting.h"

namespace loupe {

struct HparamValue {
  std::string name;
  std::string text;              // Exact, for a value of any type.
  std::optional<double> number;  // Only for one that was logged as a number.
  LOUPE_FIELDS(HparamValue, name, text, number)
};

// A hyperparameter or a metric, as an experiment record announces it.
struct HparamDeclaration {
  std::string name;
  std::string group;  // For a metric, the path from a trial to the run that holds it.
  std::string display_name;
  std::string description;
  LOUPE_FIELDS(HparamDeclaration, name, group, display_name, description)
};

struct RunHparams {
  bool is_session = false;  // It has a start record, though perhaps an empty one.
  bool has_failed = false;
  std::vector<Setting> settings;    // As they were logged, in order of key.
  std::vector<HparamValue> values;  // A query fills these from `settings`, with secrets masked.
  std::vector<HparamDeclaration> declared_hparams;
  std::vector<HparamDeclaration> declared_metrics;
  std::vector<std::string> undecodable_tags;
  LOUPE_FIELDS(RunHparams, is_session, has_failed, values, declared_hparams, declared_metrics,
               undecodable_tags)
};

}  // namespace loupe
