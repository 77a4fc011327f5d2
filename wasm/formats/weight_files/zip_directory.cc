#include "formats/weight_files/zip_directory.h"

#include <algorithm>

#include "base/mac_sidecar.h"
#include "base/text.h"
#include "formats/weight_files/limits.h"

namespace loupe {
namespace {

constexpr char kNoDirectory[] =
    "its end is missing or damaged, as when a job dies while it saves or a copy does not finish";

}  // namespace

Result<const ZipMembers*> ZipDirectory::Members() {
  if (members_) return &*members_;
  while (lister_.wanted_size() > 0 && searched_bytes_ < kMaxZipSearchBytes &&
         lister_.headers().size() <= kMaxTensorsInFile) {
    const uint64_t offset = std::min(lister_.wanted_offset(), zip_.size());
    const uint64_t size = std::min<uint64_t>(lister_.wanted_size(), zip_.size() - offset);
    SharedBytes wanted;
    if (size > 0) {
      ASSIGN_OR_RETURN(wanted, zip_.Read(offset, size));
    }
    lister_.Give(wanted.bytes);
    if (lister_.lacks_directory()) searched_bytes_ += size;
  }
  if (lister_.headers().size() > kMaxTensorsInFile) {
    return Problem{
        "too_large", zip_.path(), 0,
        "it has over " + WithCommas(kMaxTensorsInFile) + " members, which is the limit."};
  }
  std::vector<ZipHeader> headers = lister_.headers();
  if (lister_.wanted_size() > 0 && !headers.empty()) headers.pop_back();  // Its end was not found.
  std::map<uint64_t, size_t> places;  // Members that shared bytes could multiply a small file.
  for (const ZipHeader& header : headers) ++places[header.offset];
  members_.emplace();
  for (ZipHeader& header : headers) {
    if (header.name.ends_with('/') || IsMacSidecar(header.name) ||
        header.name.ends_with(".DS_Store")) {
      continue;
    }
    const auto next = places.upper_bound(header.offset);
    uint64_t limit = next == places.end() ? zip_.size() : std::min(next->first, zip_.size());
    if (places[header.offset] > 1) limit = 0;
    const auto member = std::make_shared<ZipMember>(zip_, std::move(header), limit);
    (*members_)[member->name()] = member;
  }
  return &*members_;
}

void ZipDirectory::AddTo(TensorListing& listing) const {
  for (const auto& [name, member] : *members_) listing.sources.push_back(member);
  if (!lister_.lacks_directory()) return;
  listing.Lack("the file is cut short or damaged",
               {"short_file", zip_.path(), zip_.size(),
                kNoDirectory + std::string(". What could be found is shown, but the program that "
                                           "wrote it will refuse it.")});
}

Problem ZipDirectory::Lacks(const std::string& member) const {
  if (lister_.lacks_directory()) {
    return {"short_file", zip_.path(), zip_.size(),
            kNoDirectory + std::string(", and no tensor can be listed. Copy or save it again.")};
  }
  return {"bad_header", zip_.path(), 0, "this zip has no " + member + ". Copy or save it again."};
}

}  // namespace loupe
