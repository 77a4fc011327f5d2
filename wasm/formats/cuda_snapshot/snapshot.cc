#include "formats/cuda_snapshot/snapshot.h"

#include <algorithm>
#include <map>
#include <string>

namespace loupe {
namespace {

using pytorch::Pickled;

constexpr size_t kMostStackFrames = 64;
constexpr size_t kMostSearchedFrames = 512;

// Small enough that all the sizes of a trace can be added up.
int64_t SizeIn(const Pickled& value) {
  constexpr int64_t kLargest = int64_t{1} << 38;
  return value.kind == pytorch::ValueKind::kInteger
             ? std::clamp<int64_t>(value.integer, 0, kLargest)
             : 0;
}

bool IsInteger(const Pickled& value) { return value.kind == pytorch::ValueKind::kInteger; }

class SnapshotImporter {
 public:
  explicit SnapshotImporter(Trace& trace) : trace_(trace) {}

  void Import(const Pickled& segments, const Pickled& histories) {
    for (size_t i = 0; i < segments.size() && MayGoOn(); ++i) AddSegment(segments[i]);
    std::optional<int64_t> first_us;
    for (size_t device = 0; device < std::min<size_t>(histories.size(), kMaxTraceDevices);
         ++device) {
      const Pickled& history = histories[device];
      if (history.size() == 0) continue;
      devices_[device].history = &history;
      const Pickled& time = history[0]["time_us"];
      if (IsInteger(time)) first_us = std::min(first_us.value_or(INT64_MAX), TimeIn(time));
    }
    trace_.has_clock = first_us.has_value();
    for (auto& [id, device] : devices_) {
      AddDevice(trace_.memory_devices.Intern("cuda:" + std::to_string(id)), device,
                first_us.value_or(0));
    }
  }

 private:
  struct Block {
    int64_t bytes = 0;
    const Pickled* frames = nullptr;  // Null if it is not known who allocated it.
  };

  struct Device {
    std::map<uint64_t, Block> alive;  // By address.
    int64_t reserved = 0;
    const Pickled* history = nullptr;
  };

  // Lists are shared through the memo, so a small file can claim any amount of work.
  bool MayGoOn() {
    trace_.CountEvent();
    return !trace_.is_full();
  }

  static int64_t TimeIn(const Pickled& time) {
    return std::clamp<int64_t>(time.integer, 0, kMaxTraceTime / 2);
  }

  static uint64_t AddressIn(const Pickled& value) {
    return IsInteger(value) ? static_cast<uint64_t>(value.integer) : 0;
  }

  // How an entry changes what is reserved.
  static int64_t ReservedBy(const Pickled& entry) {
    const Bytes action = entry["action"].text;
    if (action == "segment_alloc" || action == "segment_map") return SizeIn(entry["size"]);
    return action == "segment_free" || action == "segment_unmap" ? -SizeIn(entry["size"]) : 0;
  }

  // Versions without "free_completed" write "free".
  static bool IsFree(Bytes action) { return action == "free_completed" || action == "free"; }

  void AddSegment(const Pickled& segment) {
    Device& device = devices_[std::min<int64_t>(SizeIn(segment["device"]), kMaxTraceDevices)];
    device.reserved += SizeIn(segment["total_size"]);
    uint64_t address = AddressIn(segment["address"]);
    const Pickled& blocks = segment["blocks"];
    for (size_t i = 0; i < blocks.size() && MayGoOn(); ++i) {
      const Pickled& block = blocks[i];
      if (IsInteger(block["address"])) address = AddressIn(block["address"]);
      // Entries have the requested size. Old versions keep a block's frames in its history.
      const Pickled& requested = block["requested_size"];
      const Pickled& frames = block["frames"];
      if (block["state"].text.starts_with("active")) {
        device.alive[address] = {SizeIn(IsInteger(requested) ? requested : block["size"]),
                                 frames.size() > 0 ? &frames : &block["history"][0]["frames"]};
      }
      address += SizeIn(block["size"]);
    }
  }

  void AddDevice(uint32_t id, Device& device, int64_t first_us) {
    const size_t entries = device.history == nullptr ? 0 : device.history->size();
    for (size_t i = entries; i-- > 0 && MayGoOn();) {
      const Pickled& entry = (*device.history)[i];
      const Bytes action = entry["action"].text;
      device.reserved -= ReservedBy(entry);
      if (action == "alloc") device.alive.erase(AddressIn(entry["addr"]));
      if (IsFree(action)) device.alive[AddressIn(entry["addr"])] = {SizeIn(entry["size"])};
    }

    MemoryEvent event{first_us, 0, 0, device.reserved, 0, id};
    const auto add = [&](uint64_t address, int64_t bytes, const Pickled* frames) {
      event.address = address;
      event.bytes = bytes;
      event.in_use += bytes;
      event.details = frames == nullptr ? 0 : StackOf(*frames);
      trace_.Add(event);
    };
    for (const auto& [address, block] : device.alive) {
      if (MayGoOn()) add(address, block.bytes, block.frames);
    }
    for (size_t i = 0; i < entries && MayGoOn(); ++i) {
      const Pickled& entry = (*device.history)[i];
      const Bytes action = entry["action"].text;
      const int64_t bytes = SizeIn(entry["size"]);
      if (!trace_.has_clock) ++event.time;
      if (trace_.has_clock && IsInteger(entry["time_us"])) {
        event.time = std::max(event.time, TimeIn(entry["time_us"]));
      }
      event.reserved += ReservedBy(entry);
      if (action == "alloc") add(AddressIn(entry["addr"]), bytes, &entry["frames"]);
      if (IsFree(action)) add(AddressIn(entry["addr"]), -bytes, nullptr);
      if (ReservedBy(entry) != 0) add(0, 0, nullptr);
      if (action == "oom") trace_.Add(MemoryFailure{event.time, bytes, id});
    }
  }

  // The frames are spelled as a profile's are. Those of C++ are left out.
  uint32_t StackOf(const Pickled& frames) {
    const auto [known, is_new] = stacks_.try_emplace(&frames, 0);
    if (!is_new) return known->second;
    std::string stack;
    size_t kept = 0;
    for (size_t i = 0; i < std::min(frames.size(), kMostSearchedFrames) && kept < kMostStackFrames;
         ++i) {
      const Pickled& frame = frames[i];
      const Bytes file = frame["filename"].text;
      if (!file.ends_with(".py") && !file.starts_with('<')) continue;
      if (kept++ > 0) stack += ';';
      stack += Abridged(file) + "(" + std::to_string(SizeIn(frame["line"])) +
               "): " + Abridged(frame["name"].text);
    }
    std::string details;
    if (!stack.empty()) AppendDetail(details, SpanDetail::kStack, stack);
    return known->second = trace_.InternText(details);
  }

  Trace& trace_;
  std::map<uint64_t, Device> devices_;
  std::map<const Pickled*, uint32_t> stacks_;
};

}  // namespace

bool AddSnapshot(const Pickled& snapshot, Trace& trace) {
  // torch.cuda.memory_snapshot() gives the segments alone.
  const Pickled& segments = snapshot.is_sequence() ? snapshot : snapshot["segments"];
  if (!segments.is_sequence()) return false;
  SnapshotImporter(trace).Import(segments, snapshot["device_traces"]);
  return true;
}

}  // namespace loupe
