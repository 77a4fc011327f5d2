// Recognises stub files: small files that arrive under the name of the one that was wanted, such as
// a Git LFS pointer or a sign-in page.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

// Enough of a file's start to tell.
constexpr size_t kStubFileHeadBytes = 256;

// Returns a "not_downloaded" problem if `head` begins like a Git LFS pointer or a web page. Call it
// only for files whose own format cannot begin that way.
std::optional<Problem> StubFileProblem(const std::string& path, Bytes head);

}  // namespace loupe
