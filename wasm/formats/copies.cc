#include "formats/copies.h"

#include "base/download_mark.h"

namespace loupe {

void AddCopy(std::string_view plain, const std::string& path, CopiesByName& copies) {
  const MarkedPath marked = SplitDownloadMark(plain);
  Copies& known = copies[marked.plain];
  uint32_t number = marked.copy;
  while (known.contains(number)) ++number;  // Two browsers may each have made a first copy.
  known[number] = path;
}

void AddSameDownload(const std::string& name, const Paths& neighbours,
                     const std::function<bool(Bytes)>& belongs, Paths& companions) {
  CopiesByName files;
  for (const std::string& path : neighbours) {
    if (belongs(WithoutDownloadMark(path))) AddCopy(path, path, files);
  }
  const uint32_t wanted = SplitDownloadMark(name).copy;
  for (const auto& [plain, copies] : files) {
    for (const auto& [number, path] : copies) {
      if (number == wanted || !copies.contains(wanted)) companions.insert(path);
    }
  }
}

Problem OtherCopy(const std::string& path, const std::string& kept) {
  return {"other_copy", path, 0,
          "was not read, since '" + std::string(FileNameOf(kept)) +
              "' is another download of the same file. Remove the one that you do not want."};
}

}  // namespace loupe
