#pragma once

#include <string>
#include <utility>

#include "io/file.h"

namespace loupe {

// Bytes in memory as a file. Its reads are never pending.
class HeldFile final : public File {
 public:
  HeldFile(std::string path, SharedBytes content)
      : path_(std::move(path)), content_(std::move(content)) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return content_.bytes.size(); }

  Result<SharedBytes> Read(uint64_t offset, size_t size) const override {
    if (offset > this->size() || size > this->size() - offset) {
      return Problem{"short_file", path_, offset, "it ends before the bytes that it refers to."};
    }
    return SharedBytes{content_.bytes.substr(static_cast<size_t>(offset), size), content_.owner};
  }

 private:
  std::string path_;
  SharedBytes content_;
};

}  // namespace loupe
