#include "formats/weight_files/tensor_listing.h"

#include <algorithm>

#include "io/stub_file.h"

namespace loupe {

Result<SharedBytes> ReadFileHead(const File& file) {
  if (file.size() == 0) {
    return Problem{"bad_header", file.path(), 0,
                   "the file is empty, as when a job dies while it saves. Copy or save it again."};
  }
  ASSIGN_OR_RETURN(SharedBytes head,
                   file.Read(0, std::min<uint64_t>(file.size(), kStubFileHeadBytes)));
  if (auto stub = StubFileProblem(file.path(), head.bytes)) return *stub;
  return head;
}

}  // namespace loupe
