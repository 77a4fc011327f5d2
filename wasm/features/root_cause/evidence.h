// What the record shows about the inputs of an op, and whether that fits the fault in its output.
#pragma once

#include <optional>
#include <vector>

#include "features/data_flow/sources.h"

namespace loupe {

// Borrows `flow`. An `input` counts from 0 through the op's inputs.
class Evidence {
 public:
  Evidence(const DataFlow& flow, Value value);

  const std::vector<Source>& sources() const { return sources_; }

  // The recorded value that is this input.
  std::optional<Value> Input(uint32_t input) const;

  // The last input, which is what the logarithm is taken of in x * log(y) too.
  uint32_t last_input() const { return sources_.empty() ? 0 : sources_.back().input; }

  // Nullopt if the record does not tell.
  std::optional<bool> HasZeros(uint32_t input) const;
  std::optional<bool> HasNegatives(uint32_t input) const;

  bool HasEmptyInput() const;
  bool HasBadInput() const;

  // An input that may hold floats and is not on record: a fed array, or a Python number.
  bool HasUnseenInput() const;

  // Whether the op can have made `fault` of finite inputs, given what is known of them.
  bool CouldMake(Faults fault) const;

 private:
  const DataFlow& flow_;
  Value value_;
  std::vector<Source> sources_;
};

}  // namespace loupe
