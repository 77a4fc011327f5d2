// The source files and stack traces of a dump.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/string_pool.h"
#include "io/record.h"
#include "model/dump/op_context.h"

namespace loupe {

struct SourceFile {
  std::string host;
  std::string path;
  RecordPlace place;  // Its lines stay there.
  uint32_t line_count = 0;
  bool is_library = false;
};

struct Frame {
  bool is_known = false;  // A stack may name a frame whose record is missing or not yet read.
  double wall_time = 0;
  uint32_t file = kNone;  // May be beyond the files read so far.
  int32_t line = 0;
  std::string function;
};

struct Stack {
  std::string host;
  std::vector<uint32_t> frames;  // Outermost call first.
  OpContext context;             // As far as the recorder wrote it down.
};

// The program's source files, and the Python stacks that point into them.
class Code {
 public:
  // A later file of the same host and path replaces the earlier.
  void AddFile(SourceFile file);
  void AddFrame(Bytes id, Frame frame);

  // The number of a frame by its id. One that is new is unknown until it is added.
  uint32_t InternFrame(Bytes id);

  // The number of the stack that `key` stands for. `make()` gives the Stack if the key is new.
  template <typename Maker>
  uint32_t InternStack(Bytes key, Maker make) {
    const uint32_t id = locations_.Intern(key);
    if (id == stacks_.size()) stacks_.push_back(make());
    return id;
  }

  const std::vector<SourceFile>& files() const { return files_; }
  const std::vector<Frame>& frames() const { return frames_; }
  const std::vector<Stack>& stacks() const { return stacks_; }

  // Null if the frame or its file is unknown.
  const SourceFile* FileOf(const Frame& frame) const {
    return frame.file < files_.size() ? &files_[frame.file] : nullptr;
  }

  // The innermost frame in the user's own files, else the innermost with a file, else null.
  const Frame* UserFrame(uint32_t stack) const;

  // For each stack, whether it has a frame in the file, and on the line if one is given.
  std::vector<bool> StacksThrough(uint32_t file, std::optional<int32_t> line) const;

 private:
  std::vector<SourceFile> files_;
  std::map<std::pair<std::string, std::string>, size_t> file_positions_;
  StringPool frame_ids_;
  std::vector<Frame> frames_;
  StringPool locations_;
  std::vector<Stack> stacks_;
};

// Whether a path belongs to an installed package, to Python itself or to generated code.
bool IsLibraryPath(std::string path);

}  // namespace loupe
