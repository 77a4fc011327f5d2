// What PyTorch's torch.save writes.
#include "formats/format.h"

#include "formats/pytorch/torch_lister.h"
#include "formats/weight_files/find.h"
#include "formats/weight_files/listing_reader.h"

namespace loupe {
namespace pytorch {
namespace {

// A scheduler or a Trainer's arguments are saved in the same way as weights. The pickle comes
// first, and most that have a tensor soon name the function that makes one.
bool HasNoTensor(const std::string& path, Heads& heads) {
  for (const uint32_t size : {kHeadBytes, uint32_t{64} << 10, uint32_t{1} << 20}) {
    const std::optional<Bytes> head = heads.Of(path, size);
    if (!head) return false;
    for (const Bytes maker : {"_rebuild_", ".multiarray", "_frombuffer"}) {
      if (head->find(maker) != Bytes::npos) return false;
    }
    if (head->size() < size) return ListsNothing(MakeLister<TorchLister>, path, *head);
  }
  return false;
}

void Find(const Paths& paths, Heads& heads, Discovery& found) {
  FindWeightFiles(WeightFileKind::kPyTorch, HasNoTensor, paths, heads, found);
}

}  // namespace
}  // namespace pytorch

extern const Format kPyTorchFormat = {.name = "pytorch",
                                      .looks_for = "PyTorch's files (*.pt, *.pth, *.ckpt, *.bin)",
                                      .find = pytorch::Find,
                                      .add_companions = AddShards,
                                      .open = MakeListingReader<pytorch::TorchLister>};

}  // namespace loupe
