// An event that holds nothing but float scalars, read in place.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/tensor/dtype.h"

namespace loupe {

struct ScannedScalar {
  Bytes tag;
  double number = 0;
  const char* number_at = nullptr;
  DType dtype = DType::kInvalid;
  bool brings_metadata = false;  // Its own, or that of a migrated simple_value.
};

struct ScalarEvent {
  double wall_time = 0;
  int64_t step = 0;
  Bytes summary;
  std::vector<ScannedScalar> scalars;
  std::string sound_metadata;  // The last that parsed, since every value may repeat it.
};

// Returns false for every other event. Does not allocate once `event` has been used.
bool ScanScalarEvent(Bytes payload, ScalarEvent& event);

}  // namespace loupe
