// An XSpace, which the profilers of TensorFlow and JAX write: one message, whose field 1 is a
// plane.
#include "formats/format.h"

#include "base/download_mark.h"
#include "base/text.h"
#include "formats/trace_reader.h"
#include "formats/xplane/plane.h"
#include "io/stub_file.h"
#include "io/wire.h"

namespace loupe {
namespace {

constexpr uint64_t kMaxPlaneBytes = uint64_t{1} << 30;

// Holds one plane at a time, whole, since the names of its events come after them.
class XSpaceParser final : public TraceParser {
 public:
  XSpaceParser(std::string path, Trace& trace, Diagnostics& diagnostics)
      : TraceParser(std::move(path), trace, diagnostics) {
    trace.format = "xplane";
    trace.ticks_per_us = 1e6;
  }

  bool IsWhole() const override {
    return !has_stopped() && fed_bytes() > 0 && header_.empty() && !size_;
  }

  void End() override {
    if (has_stopped() || IsWhole()) return;
    SetTail(offset_, "is cut short in the plane at byte " + WithCommas(offset_) +
                         ", which is left out because a plane's names come last. It may still be "
                         "being written or copied.");
  }

 private:
  void Take(Bytes block) override {
    while (!block.empty() && !has_stopped()) {
      if (!size_) {
        header_ += block[0];
        block.remove_prefix(1);
        ReadHeader();
      }
      if (!size_) continue;
      const Bytes part = block.substr(0, *size_ - field_.size());
      field_ += part;
      block.remove_prefix(part.size());
      if (field_.size() < *size_) continue;
      UseField();
      offset_ = fed_bytes() - block.size();
      size_.reset();
      std::string().swap(field_);
    }
  }

  // Sets `size_` once `header_` holds the key and the length of a field.
  void ReadHeader() {
    constexpr size_t kLongestHeader = 20;
    WireReader wire(header_);
    key_ = wire.Varint();
    const uint64_t size = (key_ & 7) == 1 ? 8 : (key_ & 7) == 5 ? 4 : wire.Varint();
    if (!wire.ok() && header_.size() < kLongestHeader) return;
    header_.clear();
    if (!wire.ok() || key_ < 8 || (key_ & 7) == 3 || (key_ & 7) == 4 || (key_ & 7) > 5) {
      Stop("bad_trace", offset_,
           "is damaged at byte " + WithCommas(offset_) + ". Only what comes before was read.");
    } else if ((key_ & 7) != 0 && size > kMaxPlaneBytes) {
      Stop("too_large", offset_,
           "the plane at byte " + WithCommas(offset_) + " claims " + Counted(size, "byte") +
               ", and the limit is " + WithCommas(kMaxPlaneBytes) + ". Record fewer steps.");
    } else {
      size_ = (key_ & 7) == 0 ? 0 : size;
      field_.reserve(std::min<uint64_t>(*size_, file_size()));
    }
  }

  void UseField() {
    if (key_ == BytesField(2)) {
      Report("profiler_error", offset_,
             "the profiler that wrote it reported " + Quoted(field_) + ".");
    }
    if (key_ != BytesField(1)) return;
    if (const uint32_t malformed = AddPlane(field_, origin_ns_, trace()); malformed > 0) {
      Report("bad_event", offset_,
             "the plane at byte " + WithCommas(offset_) + " is damaged in " +
                 Counted(malformed, "place") + ". What could be read of it is shown.");
    }
    if (trace().is_full()) StopAtLimit(offset_);
  }

  uint64_t offset_ = 0;  // Of the field that is being read.
  std::string header_;
  uint64_t key_ = 0;
  std::optional<size_t> size_;
  std::string field_;
  std::optional<int64_t> origin_ns_;
};

void FindXSpaces(const Paths& paths, Heads& heads, Discovery& found) {
  for (const std::string& path : paths) {
    const std::string name = WithoutDownloadMark(path);
    if (!name.ends_with(".xplane.pb") && !name.ends_with(".xplane.pb.gz")) continue;
    // An XSpace begins with a line end and a length, which may look like text.
    const Bytes head = heads.Of(path).value_or("");
    if (auto stub = head.starts_with('\n') ? std::nullopt : StubFileProblem(path, head)) {
      found.problems.push_back(*std::move(stub));
    } else {
      found.units.push_back({UnitKind::kProfile, path, {path}});
    }
  }
}

}  // namespace

extern const Format kXSpaceFormat = {.name = "xplane",
                                     .looks_for = "profiles (*.xplane.pb)",
                                     .find = FindXSpaces,
                                     .open = MakeReader<TraceReader<XSpaceParser>>,
                                     .is_shared_unasked = true};

}  // namespace loupe
