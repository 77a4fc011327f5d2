// The members of a zip that is itself a checkpoint, as PyTorch, Keras and NumPy write.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "formats/archive/zip_lister.h"
#include "formats/weight_files/tensor_listing.h"
#include "formats/weight_files/zip_member.h"

namespace loupe {

// By name. Folders and what macOS adds are left out.
using ZipMembers = std::map<std::string, std::shared_ptr<const ZipMember>, std::less<>>;

class ZipDirectory {
 public:
  // Borrows `zip`, and so do the members.
  explicit ZipDirectory(const File& zip) : zip_(zip), lister_(zip.size(), false) {}

  // Reads the directory alone, unless that is missing. If it is pending, call it again.
  Result<const ZipMembers*> Members();

  // Makes the listing keep the members alive, and tells it if the directory was missing.
  void AddTo(TensorListing& listing) const;

  // The problem of a zip that lacks what its format needs, such as "data.pkl".
  Problem Lacks(const std::string& member) const;

 private:
  const File& zip_;
  ZipLister lister_;
  uint64_t searched_bytes_ = 0;
  std::optional<ZipMembers> members_;
};

}  // namespace loupe
