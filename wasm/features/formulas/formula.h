// A derived metric as the user writes it, such as `exp(eval/loss)`. docs/scalars.md gives the
// syntax.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/reflect.h"

namespace loupe {

struct FormulaMistake {
  uint32_t from = 0;  // In UTF-16 code units, as a text field counts them.
  uint32_t to = 0;
  std::string message;
  LOUPE_FIELDS(FormulaMistake, from, to, message)
};

struct Term {
  enum class Kind { kNumber, kMetric, kStep, kTime, kCall };
  Kind kind = Kind::kNumber;
  double number = 0;
  std::string name;  // Of a metric, a function or an operator. Negation is "neg".
  std::vector<Term> operands;
  bool is_of_baseline = false;  // For a metric.
};

struct Formula {
  Term root;  // Meaningless if there is a mistake.
  std::vector<std::string> metrics;
  std::vector<std::string> baseline_metrics;
  std::optional<FormulaMistake> mistake;
};

// If `known` is not empty, a metric that is not among them is a mistake.
Formula ParseFormula(std::string_view text, const std::vector<std::string>& known = {});

}  // namespace loupe
