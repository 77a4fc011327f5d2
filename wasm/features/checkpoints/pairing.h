// Pairs the tensors of two checkpoints by what their indexes say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/checkpoints/renames.h"
#include "features/checkpoints/tree.h"

namespace loupe {

// What the index says of a tensor. The two checkpoints may belong to different engines, so this is
// all that pairing may use.
struct TensorMetadata {
  std::string key;
  std::string path;  // This and the role as in TensorLabel.
  std::string dtype;
  int32_t dtype_number = 0;
  Shape shape;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  TensorRole role = TensorRole::kParameter;
  std::optional<uint32_t> fingerprint;
  bool needs_scan = false;  // Its checksums need a scan, since comparing does not verify them.
  LOUPE_FIELDS(TensorMetadata, key, path, dtype, dtype_number, shape, elements, bytes, role,
               fingerprint, needs_scan)
};

// Every tensor, in byte order of key. Reads nothing.
std::vector<TensorMetadata> ListTensorMetadata(const CheckpointTree& tree);

// For the way from one engine to another, on which JSON would take ten times the memory. Unpacking
// gives nullopt for bytes that packing did not make.
std::string PackMetadata(const std::vector<TensorMetadata>& tensors);
std::optional<std::vector<TensorMetadata>> UnpackMetadata(Bytes packed);

// How the values of a pair can be compared.
enum class PairMethod { kNone, kNumbers, kStrings, kFingerprints };
LOUPE_ENUM(PairMethod, "none, numbers, strings, fingerprints")

// An added or removed tensor has one side. Two sides with different paths are a likely rename.
struct TensorPair {
  const TensorMetadata* before = nullptr;
  const TensorMetadata* after = nullptr;
  PairMethod method = PairMethod::kNone;
  std::optional<PrefixChange> prefix;  // If that explains the rename, and others like it.
};

// Pairs tensors by path, and then finds renames among the rest. Each tensor is in exactly one
// pair, which borrows it. A rename that no prefix explains needs the same dtype and shape, and
// either the same values or a similar name.
std::vector<TensorPair> PairTensors(const std::vector<TensorMetadata>& before,
                                    const std::vector<TensorMetadata>& after);

}  // namespace loupe
