// Small files that arrive in place of the one that was wanted, under its name.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

// Enough of a file's start to tell.
constexpr size_t kStubFileHeadBytes = 256;

// Says so, with the code "not_downloaded", if the file is a Git LFS pointer or a web page. Ask only
// of a file whose own format cannot begin like those.
std::optional<Problem> StubFileProblem(const std::string& path, Bytes head);

}  // namespace loupe
