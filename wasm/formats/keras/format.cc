// The weights of Keras 2 and 3: .keras, .weights.h5 and .h5.
#include "formats/format.h"

#include "formats/keras/keras_lister.h"
#include "formats/weight_files/find.h"
#include "formats/weight_files/listing_reader.h"

namespace loupe {
namespace keras {
namespace {

// Only a small file can lack tensors. An HDF5 file says at its start how long it is.
bool HasNoTensor(const std::string& path, Heads& heads) {
  constexpr uint32_t kSmallBytes = 64 << 10;
  constexpr size_t kSizeAt = 40;
  Bytes head = heads.Of(path).value_or("");
  if (head.starts_with(kHdf5Signature) &&
      (head.size() < kSizeAt + 8 || Load<uint64_t>(&head[kSizeAt]) >= kSmallBytes)) {
    return false;
  }
  head = heads.Of(path, kSmallBytes).value_or("");
  return head.size() < kSmallBytes && ListsNothing(MakeLister<KerasLister>, path, head);
}

void Find(const Paths& paths, Heads& heads, Discovery& found) {
  FindWeightFiles(WeightFileKind::kKeras, HasNoTensor, paths, heads, found);
}

}  // namespace
}  // namespace keras

extern const Format kKerasFormat = {.name = "keras",
                                    .looks_for = "Keras's weights (*.keras, *.h5)",
                                    .find = keras::Find,
                                    .add_companions = AddShards,
                                    .open = MakeListingReader<keras::KerasLister>};

}  // namespace loupe
