// The fast path for events that hold nothing but float scalars. It reads them in place, without
// protobuf.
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

// Fills `event`, which then points into `payload`. Returns false for any other event, which is no
// sign of damage. Reuse `event` to avoid allocations.
bool ScanScalarEvent(Bytes payload, ScalarEvent& event);

}  // namespace loupe
