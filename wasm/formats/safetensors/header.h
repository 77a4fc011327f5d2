// The start of a safetensors file: the length of a JSON object, and that object, which gives each
// tensor's dtype, shape and place. The elements follow it. Nothing has a checksum.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/weight_files/kind.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe::safetensors {

// The key of the JSON that holds notes, and so cannot name a tensor.
constexpr Bytes kMetadataKey = "__metadata__";

class HeaderLister final : public TensorLister {
 public:
  explicit HeaderLister(const File& file) : file_(file) {}

  Result<TensorListing> List() override;

 private:
  const File& file_;
};

// Such as "BF16". Empty for a dtype that the format lacks.
std::string TypeName(DType dtype);

struct NamedTensor {
  Bytes name;
  const WeightEntry* entry = nullptr;
};

// The header for these tensors, whose elements are to follow in the same order. Requires distinct
// names, and dtypes that have a TypeName().
std::string WriteHeader(const std::vector<NamedTensor>& tensors,
                        const std::map<std::string, std::string>& metadata);

}  // namespace loupe::safetensors
