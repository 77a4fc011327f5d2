// What a format has to say of one file, if its tensors are StoredTensors. Reading their elements,
// joining shards and verifying checksums are then the same for all such formats.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/weight_files/stored_tensor.h"

namespace loupe {

// The fields are as in Weights.
struct TensorListing {
  std::vector<StoredTensor> tensors;                 // With distinct keys, in any order.
  std::vector<std::shared_ptr<const File>> sources;  // Those that they point to, but for the file.
  char separator = '.';
  std::map<std::string, std::string> metadata;
  std::vector<PlainValue> plain_values;
  uint64_t omitted_plain_values = 0;
  std::vector<PickleGlobal> globals;
  bool may_be_data = false;  // Whether people keep other things than weights in this format.
  std::vector<Problem> problems;
  std::optional<std::string> why_incomplete;

  void Lack(const std::string& why, Problem problem) {
    if (!why_incomplete) why_incomplete = why;
    problems.push_back(std::move(problem));
  }
};

// Lists one file, which it borrows.
class TensorLister {
 public:
  virtual ~TensorLister() = default;

  // Reads only what describes the tensors. Call it again for as long as it is pending: it may keep
  // what it has found so far. Fails if no tensor can be listed. One that is wrongly described or
  // cut off gets a problem, and costs the others nothing.
  virtual Result<TensorListing> List() = 0;
};

using ListerMaker = std::unique_ptr<TensorLister> (*)(const File& file);

template <typename Lister>
std::unique_ptr<TensorLister> MakeLister(const File& file) {
  return std::make_unique<Lister>(file);
}

// The first few hundred bytes. Fails if the file is empty, or is a stub: see io/stub_file.h.
Result<SharedBytes> ReadFileHead(const File& file);

}  // namespace loupe
