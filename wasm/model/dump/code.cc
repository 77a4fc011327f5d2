#include "model/dump/code.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace loupe {

bool IsLibraryPath(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  constexpr std::array kMarkers = {"/site-packages/",   "/dist-packages/",
                                   "/lib/python2.",     "/lib/python3.",
                                   "/lib64/python3.",   "<frozen ",
                                   "/Lib/runpy.py",     "/tensorflow/python/",
                                   "/Lib/threading.py", "__autograph_generated_file"};
  return std::any_of(kMarkers.begin(), kMarkers.end(),
                     [&path](const char* marker) { return ContainsIgnoringCase(path, marker); });
}

void Code::AddFile(SourceFile file) {
  const size_t position =
      file_positions_.try_emplace({file.host, file.path}, files_.size()).first->second;
  if (position == files_.size()) files_.emplace_back();
  file.is_library = IsLibraryPath(file.path);
  files_[position] = std::move(file);
}

void Code::AddFrame(Bytes id, Frame frame) {
  const uint32_t number = InternFrame(id);
  frames_[number] = std::move(frame);
}

uint32_t Code::InternFrame(Bytes id) {
  const uint32_t frame = frame_ids_.Intern(id);
  if (frame == frames_.size()) frames_.emplace_back();
  return frame;
}

std::vector<bool> Code::StacksThrough(uint32_t file, std::optional<int32_t> line) const {
  const auto matches = [&](uint32_t id) {
    return frames_[id].file == file && line.value_or(frames_[id].line) == frames_[id].line;
  };
  std::vector<bool> found;
  found.reserve(stacks_.size());
  for (const Stack& stack : stacks_) {
    found.push_back(std::any_of(stack.frames.begin(), stack.frames.end(), matches));
  }
  return found;
}

const Frame* Code::UserFrame(uint32_t stack) const {
  if (stack == kNone) return nullptr;
  const Frame* users = nullptr;
  const Frame* any = nullptr;
  for (const uint32_t id : stacks_[stack].frames) {
    const SourceFile* file = FileOf(frames_[id]);
    if (file == nullptr) continue;
    any = &frames_[id];
    if (!file->is_library) users = any;
  }
  return users != nullptr ? users : any;
}

}  // namespace loupe
