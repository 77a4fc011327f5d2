#include "io/stub_file.h"

#include <algorithm>
#include "base/text.h"

namespace loupe {

std::optional<Problem> StubFileProblem(const std::string& path, Bytes head) {
  head = head.substr(0, kStubFileHeadBytes);
  if (head.starts_with("version https://git-lfs")) {
    return Problem{"not_downloaded", path, 0,
                   "is a Git LFS pointer: the file itself was never downloaded. Run `git lfs pull` "
                   "in its repository."};
  }
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  for (const Bytes tag : {"<!doctype html", "<html"}) {
    if (!ContainsIgnoringCase(head.substr(0, tag.size()), tag)) continue;
    return Problem{"not_downloaded", path, 0,
                   "is a web page, such as a sign-in page, that was saved in place of the file. "
                   "Sign in, and download the file again."};
  }
  return std::nullopt;
}

}  // namespace loupe
