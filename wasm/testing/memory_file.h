// Files in memory for tests, whose reads are never pending.
#pragma once

#include <string>
#include <utility>

#include "io/file.h"
#include "io/framed.h"
#include "io/record.h"

namespace loupe {

// A file whose bytes are always at hand.
class MemoryFile final : public File {
 public:
  explicit MemoryFile(std::string path) : path_(std::move(path)) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return content.size(); }
  Result<SharedBytes> Read(uint64_t offset, size_t size) const override {
    return SharedBytes::Own(content.substr(offset, size));
  }

  // `file` is this one's position in its RecordFiles.
  RecordPlace AppendRecord(Bytes payload, uint32_t file) {
    const RecordPlace place{content.size(), static_cast<uint32_t>(payload.size()), file};
    content += Framed(payload);
    return place;
  }

  std::string content;

 private:
  std::string path_;
};

}  // namespace loupe
