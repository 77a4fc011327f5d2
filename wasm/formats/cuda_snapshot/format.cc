// What torch.cuda.memory._dump_snapshot() writes: a pickle of plain dicts and lists.
#include "formats/format.h"

#include "base/download_mark.h"
#include "base/text.h"
#include "formats/cuda_snapshot/snapshot.h"
#include "formats/trace_reader.h"

namespace loupe {
namespace {

// Most of a snapshot is lists of frames, each of which refers to an earlier value.
constexpr size_t kMaxSnapshotFrames = 100'000'000;

// A pickle refers back to any of its values, so it is held whole.
class SnapshotParser final : public TraceParser {
 public:
  SnapshotParser(std::string path, Trace& trace, Diagnostics& diagnostics)
      : TraceParser(std::move(path), trace, diagnostics) {
    trace.format = "cuda_snapshot";
    trace.ticks_per_us = 1;
    trace.framework = TracedFramework::kPyTorch;
  }

  void End() override {
    if (has_stopped() || is_read_) return;
    const Result<pytorch::Pickle> pickle = pytorch::Pickle::Read(bytes_, kMaxSnapshotFrames);
    if (!pickle && pickle.problem().code == "truncated") {
      return SetTail(fed_bytes(),
                     "is cut short, and no part of a pickle can be read alone. It "
                     "may still be being written or copied.");
    }
    if (!pickle) {
      const Problem& problem = pickle.problem();
      const bool is_large = problem.code == "too_large";
      Stop(problem.code.c_str(), problem.offset,
           "its pickle " + problem.message +
               (is_large ? ". Record with a lower max_entries." : "."));
    } else if (!pickle->globals().empty() || !pickle->persistent_ids().empty()) {
      Stop("bad_pickle", 0, "is no memory snapshot: its pickle names code to run. None was run.");
    } else if (!AddSnapshot(pickle->root(), trace())) {
      Stop("bad_pickle", 0, "is no memory snapshot: it has no list of segments.");
    } else if (trace().is_full()) {
      StopAtLimit(0);
    }
    is_read_ = true;
    std::string().swap(bytes_);
  }

 private:
  void Take(Bytes block) override {
    if (fed_bytes() > pytorch::kMaxPickleBytes) {
      std::string().swap(bytes_);
      Stop("too_large", 0,
           "has over " + Counted(pytorch::kMaxPickleBytes, "byte") +
               ", which is the limit. Record with a lower max_entries.");
    } else if (!is_read_) {
      if (bytes_.empty() && file_size() <= pytorch::kMaxPickleBytes) bytes_.reserve(file_size());
      bytes_ += block;
    }
  }

  std::string bytes_;
  bool is_read_ = false;
};

bool BeginsLikeASnapshot(Bytes head) {
  const auto has = [head](Bytes word) { return head.find(word) != Bytes::npos; };
  return head.starts_with('\x80') && (has("device_traces") || (has("total_size") && has("blocks")));
}

void FindSnapshots(const Paths& paths, Heads& heads, Discovery& found) {
  // Data sets are pickled too, a file for each sample.
  constexpr uint32_t kMostUnlikely = 200;
  uint32_t unlikely = 0;
  for (const std::string& path : paths) {
    std::string name = WithoutDownloadMark(FileNameOf(path));
    if (name.ends_with(".gz")) name.resize(name.size() - 3);
    if (!name.ends_with(".pickle") && !name.ends_with(".pkl")) continue;
    const bool is_likely =
        ContainsIgnoringCase(path, "snapshot") || ContainsIgnoringCase(name, "mem");
    if (!is_likely && ++unlikely > kMostUnlikely) continue;
    if (BeginsLikeASnapshot(heads.Of(path).value_or(""))) {
      found.units.push_back({UnitKind::kProfile, path, {path}});
    }
  }
}

}  // namespace

extern const Format kSnapshotFormat = {.name = "cuda_snapshot",
                                       .looks_for = "CUDA memory snapshots (*.pickle)",
                                       .find = FindSnapshots,
                                       .open = MakeReader<TraceReader<SnapshotParser>>,
                                       .is_shared_unasked = true};

}  // namespace loupe
