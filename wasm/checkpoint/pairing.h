// Pairs the tensors of two checkpoints by what their indexes say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "checkpoint/bundle.h"

namespace loupe {

// What one engine must tell another of a tensor.
struct TensorOutline {
  std::string key;
  std::string dtype;
  int32_t dtype_number = 0;
  Shape shape;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  uint32_t checksum = 0;  // Of all its pieces.
  bool is_plain = false;
  LOUPE_FIELDS(TensorOutline, key, dtype, dtype_number, shape, elements, bytes, checksum, is_plain)
};

// Whether its elements, read in order, are its stored bytes. A comparison then verifies it on the
// way; any other tensor needs a scan for that.
bool IsPlain(const Bundle& bundle, const BundleEntry& entry);

// In byte order of key.
std::vector<TensorOutline> OutlinesOf(const Bundle& bundle);

// How the values of a pair can be compared.
enum class PairMethod { kNone, kNumbers, kStrings, kChecksums };
LOUPE_ENUM(PairMethod, "none, numbers, strings, checksums")

// An added or removed tensor has one side. Two sides with different keys are a likely rename.
struct TensorPairing {
  std::optional<TensorOutline> before;
  std::optional<TensorOutline> after;
  PairMethod method = PairMethod::kNone;
  LOUPE_FIELDS(TensorPairing, before, after, method)
};

// Each tensor is in one pair. A rename needs the same dtype and shape, and either the same values
// or a similar name.
std::vector<TensorPairing> PairTensors(const std::vector<TensorOutline>& before,
                                       const std::vector<TensorOutline>& after);

}  // namespace loupe
