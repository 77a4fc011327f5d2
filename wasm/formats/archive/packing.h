// Recognises archives and compressed files.
#pragma once

#include <string_view>

#include "base/bytes.h"
#include "base/reflect.h"

namespace loupe {

// `kOther` is a format that is recognised and not read, such as xz.
enum class Packing { kNone, kZip, kTar, kGzip, kZlib, kOther };
LOUPE_ENUM(Packing, "none, zip, tar, gzip, zlib, other")

// `head` is the file's first kilobyte. A TFRecord file is kNone, even if its first length happens
// to look like a signature.
Packing PackingOf(Bytes head);

inline std::string_view WithoutGz(std::string_view path) {
  return path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path;
}

}  // namespace loupe
