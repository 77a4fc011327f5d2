// Each process writes a set of six files, named tfdbg_events.SECONDS.HOST.SUFFIX.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/download_mark.h"

namespace loupe {

// In reading order: a record refers only to those of earlier files.
enum class DumpFile { kMetadata, kSourceFiles, kStackFrames, kGraphs, kExecution, kTraces };

constexpr std::array<std::string_view, 6> kDumpSuffixes = {
    ".metadata", ".source_files", ".stack_frames",
    ".graphs",   ".execution",    ".graph_execution_traces"};

// Which of the six files `path` is, by its name. Nullopt for any other file.
inline std::optional<DumpFile> ClassifyDumpFile(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  if (!path.starts_with("tfdbg_events.")) return std::nullopt;
  const std::string name = WithoutDownloadMark(path);
  for (size_t i = 0; i < kDumpSuffixes.size(); ++i) {
    if (name.ends_with(kDumpSuffixes[i])) return static_cast<DumpFile>(i);
  }
  return std::nullopt;
}

}  // namespace loupe
