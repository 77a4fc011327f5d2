// Hugging Face's safetensors.
#include "formats/format.h"

#include "formats/safetensors/header.h"
#include "formats/weight_files/find.h"
#include "formats/weight_files/listing_reader.h"
#include "rpc/json.h"

namespace loupe {
namespace safetensors {
namespace {

// Whether its header is sound, and has nothing but notes.
bool HasNoTensor(const std::string& path, Heads& heads) {
  const Bytes head = heads.Of(path).value_or("");
  if (head.find("\"data_offsets\"") != Bytes::npos) return false;
  const uint32_t header_size = SafetensorsHeaderSize(head).value_or(0);
  const Bytes start = heads.Of(path, header_size + 1).value_or("");
  bool has_none = false;
  if (start.size() != header_size) return has_none;
  JsonIn::Parse(start.substr(kSafetensorsPrefixBytes), [&has_none](JsonIn root) {
    has_none = root.size() == (root.Member(kMetadataKey).is_object() ? 1 : 0);
  });
  return has_none;
}

void Find(const Paths& paths, Heads& heads, Discovery& found) {
  FindWeightFiles(WeightFileKind::kSafetensors, HasNoTensor, paths, heads, found);
}

}  // namespace
}  // namespace safetensors

extern const Format kSafetensorsFormat = {.name = "safetensors",
                                          .looks_for = "safetensors files",
                                          .find = safetensors::Find,
                                          .add_companions = AddShards,
                                          .open = MakeListingReader<safetensors::HeaderLister>};

}  // namespace loupe
