// A trace in JSON, as PyTorch's profiler, JAX and many other tools write it.
#include "formats/format.h"

#include <map>

#include "base/download_mark.h"
#include "base/text.h"
#include "formats/chrome_trace/chrome_parser.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

// A folder may hold a data set in JSON. So of files whose names say nothing, only so many are
// looked at, and of those only a few far enough to pass a large value before "traceEvents".
constexpr uint32_t kMostUnlikelyInFolder = 100;
constexpr uint32_t kMostUnlikelyInAll = 2000;
constexpr uint32_t kMostSearchedFar = 8;
constexpr uint32_t kUnlikelyHeadBytes = 1 << 20;
constexpr uint32_t kLikelyHeadBytes = 16 << 20;

bool IsNamedLikeATrace(Bytes name) {
  return ContainsIgnoringCase(name, "trace") || ContainsIgnoringCase(name, "prof") ||
         ContainsIgnoringCase(name, "timeline");
}

bool IsAnotherToolsFile(Bytes path) {
  for (const Bytes folder : {".git/", "node_modules/", "site-packages/", "conda-meta/"}) {
    if (path.find(folder) != Bytes::npos) return true;
  }
  return false;
}

// These are large, and lie beside many models.
bool IsKnownDocument(Bytes name) {
  for (const Bytes part : {"config", "tokenizer", "vocab", "trainer_state", ".index."}) {
    if (name.find(part) != Bytes::npos) return true;
  }
  return false;
}

void FindChromeTraces(const Paths& paths, Heads& heads, Discovery& found) {
  std::map<std::string, uint32_t> misses_in;
  uint32_t misses = 0;
  uint32_t searched_far = 0;
  for (const std::string& path : paths) {
    const std::string name = WithoutDownloadMark(FileNameOf(path));
    if (!(name.ends_with(".json") || name.ends_with(".json.gz")) || IsAnotherToolsFile(path)) {
      continue;
    }
    const bool is_likely = IsNamedLikeATrace(name);
    uint32_t& folder_misses = misses_in[FolderOf(path)];
    if (!is_likely && (misses >= kMostUnlikelyInAll || folder_misses >= kMostUnlikelyInFolder)) {
      continue;
    }
    const bool is_profilers = name.find(".trace.") != Bytes::npos;
    std::optional<bool> is_trace;
    for (uint32_t size = kHeadBytes;; size *= 16) {
      const std::optional<Bytes> head = heads.Of(path, size);
      if (!head) break;
      if (auto stub = StubFileProblem(path, *head); stub && is_profilers) {
        found.problems.push_back(*std::move(stub));
      }
      is_trace = ChromeParser::IsTrace(head->substr(0, size));
      // It has only just been begun, and its reader will say so.
      if (!is_trace && head->size() < size && is_profilers) is_trace = true;
      if (is_trace || head->size() < size) break;
      const bool is_kineto = head->substr(0, 100).find("\"schemaVersion\"") != Bytes::npos;
      if (size >= (is_likely || is_kineto ? kLikelyHeadBytes : kUnlikelyHeadBytes)) break;
      if (size > kHeadBytes || is_likely || is_kineto) continue;
      if (IsKnownDocument(name) || ++searched_far > kMostSearchedFar) break;
    }
    if (is_trace.value_or(false)) {
      found.units.push_back({UnitKind::kProfile, path, {path}});
    } else {
      ++misses;
      ++folder_misses;
    }
  }
}

}  // namespace

extern const Format kChromeTraceFormat = {.name = "chrome_trace",
                                          .looks_for = "traces (*.json, *.json.gz)",
                                          .find = FindChromeTraces,
                                          .open = MakeReader<TraceReader<ChromeParser>>,
                                          .is_shared_unasked = true};

}  // namespace loupe
