#include "formats/archive/archive_name.h"

#include "base/download_mark.h"
#include "base/text.h"

namespace loupe {

std::optional<ArchiveName> ArchiveNameOf(const std::string& path) {
  const auto named = [&path](Bytes name) -> std::optional<ArchiveName> {
    for (const Bytes ending : {".zip", ".tar", ".tgz", ".tar.gz"}) {
      if (name.size() < ending.size()) continue;
      const size_t stem = name.size() - ending.size();
      if (ContainsIgnoringCase(name.substr(stem), ending)) {
        return ArchiveName{path, std::string(name.substr(0, stem)), ending == ".zip"};
      }
    }
    return std::nullopt;
  };
  // "logs (1).zip" keeps its number, which tells it from "logs.zip" beside it.
  if (auto as_it_is = named(path)) return as_it_is;
  return named(WithoutDownloadMark(path));
}

}  // namespace loupe
