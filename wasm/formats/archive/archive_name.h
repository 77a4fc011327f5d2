// Which files are named like archives. Their first bytes decide only once they are opened.
#pragma once

#include <optional>
#include <string>

#include "base/reflect.h"

namespace loupe {

struct ArchiveName {
  std::string path;
  std::string stem;     // The path without its ending.
  bool is_zip = false;  // If not, it is named like a tar, which may be compressed.
  LOUPE_FIELDS(ArchiveName, path, stem, is_zip)
};

// None unless it ends in .zip, .tar, .tgz or .tar.gz, in any case.
std::optional<ArchiveName> ArchiveNameOf(const std::string& path);

}  // namespace loupe
