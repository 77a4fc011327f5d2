// What runs for every event. The rest is in event_importer.cc.
#include "formats/chrome_trace/event_importer.h"

#include <bit>

namespace loupe {
namespace {

struct Category {
  Bytes name;
  SpanKind kind;
};

// PyTorch's, the most frequent first. Those with a capital are of 2021.
constexpr Category kCategories[] = {{"cpu_op", SpanKind::kOperator},
                                    {"python_function", SpanKind::kFrame},
                                    {"cuda_runtime", SpanKind::kRuntime},
                                    {"kernel", SpanKind::kKernel},
                                    {"user_annotation", SpanKind::kRange},
                                    {"cuda_driver", SpanKind::kRuntime},
                                    {"gpu_memcpy", SpanKind::kCopy},
                                    {"gpu_memset", SpanKind::kCopy},
                                    {"gpu_user_annotation", SpanKind::kEcho},
                                    {"cuda_sync", SpanKind::kEcho},
                                    {"xpu_runtime", SpanKind::kRuntime},
                                    {"Operator", SpanKind::kOperator},
                                    {"Runtime", SpanKind::kRuntime},
                                    {"Kernel", SpanKind::kKernel},
                                    {"Memcpy", SpanKind::kCopy},
                                    {"Memset", SpanKind::kCopy},
                                    {"Trace", SpanKind::kRecording}};

constexpr int kFirstDetail = static_cast<int>(EventKey::kFirstDetail);
constexpr uint64_t kAllDetails = (uint64_t{1} << static_cast<int>(SpanDetail::kOther)) - 1;

uint32_t HashInto(uint32_t seed, Bytes text) {
  constexpr uint64_t kOddFactor = 0x9E3779B97F4A7C15;
  uint64_t hash = seed + text.size();
  for (size_t at = 0; at < text.size();) {
    const bool has_word = at + sizeof(uint64_t) <= text.size();
    hash =
        (std::rotl(hash, 5) ^ (has_word ? Load<uint64_t>(&text[at]) : Load<uint8_t>(&text[at]))) *
        kOddFactor;
    at += has_word ? sizeof(uint64_t) : 1;
  }
  return hash >> 40;
}

// For the few bytes of an id or a category, where a call of memcmp costs more than the comparison.
bool AreAlike(Bytes a, Bytes b) {
  if (a.size() != b.size() || a.size() >= sizeof(uint64_t)) return AreEqual(a, b);
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at] != b[at]) return false;
  }
  return true;
}

SpanKind KindOfCategory(Bytes name) {
  for (const Category& category : kCategories) {
    if (AreAlike(category.name, name)) return category.kind;
  }
  return SpanKind::kUnmarked;
}

}  // namespace

uint32_t EventImporter::DetailsOf(const ScannedEvent& event, uint64_t details) {
  const auto key_of = [](uint64_t left) {
    return static_cast<EventKey>(kFirstDetail + std::countr_zero(left));
  };
  const auto kind_of = [](uint64_t left) {
    return static_cast<SpanDetail>(std::countr_zero(left) + 1);
  };
  uint32_t hash = 0;
  for (uint64_t left = details; left != 0; left &= left - 1)
    hash = HashInto(hash, event.Raw(key_of(left)));
  RecentText& recent = recent_details_[hash % recent_details_.size()];
  Bytes rest = recent.text;
  bool is_same = true;
  for (uint64_t left = details; left != 0 && is_same; left &= left - 1) {
    const Bytes value = Text(event, key_of(left));
    is_same = rest.size() >= value.size() + 2 && rest[0] == static_cast<char>(kind_of(left)) &&
              rest[value.size() + 1] == '\0' && AreAlike(Bytes(&rest[1], value.size()), value);
    if (is_same) rest.remove_prefix(value.size() + 2);
  }
  if (is_same && rest.empty()) return recent.id;

  details_.clear();
  for (uint64_t left = details; left != 0; left &= left - 1) {
    AppendDetail(details_, kind_of(left), Text(event, key_of(left)));
  }
  recent.id = trace_.InternText(details_);
  recent.text = trace_.texts[recent.id];
  return recent.id;
}

bool EventImporter::Add(const ScannedEvent& event) {
  const Bytes phase_text = event.Unquoted(EventKey::kPhase);
  const char phase = phase_text.size() == 1 ? phase_text[0] : '\0';
  const Bytes name = event.Unquoted(EventKey::kName);
  const bool is_instant = phase == 'i' || phase == 'I';
  const bool has_failed = is_instant && name == "[OutOfMemory]";
  const bool is_memory = has_failed || (is_instant && AreEqual(name, "[memory]"));
  if (phase == 'M') AddMetadata(event);
  if (phase != 'X' && phase != 'B' && phase != 'E' && !is_memory) return true;

  const std::optional<int64_t> time =
      event.Has(EventKey::kTime) ? ScaledInteger(event.Unquoted(EventKey::kTime), 3) : 0;
  if (!time) return false;
  if (is_memory) {
    AddMemory(event, *time, has_failed);
  } else if (phase != 'X') {
    edges_.Append({*time, TrackOf(event), phase == 'B' ? trace_.size() : kNone});
    phase == 'B' ? AddSpan(event, *time, -1) : trace_.CountEvent();
  } else if (event.Has(EventKey::kDuration)) {
    const std::optional<int64_t> length = ScaledInteger(event.Unquoted(EventKey::kDuration), 3);
    if (!length || *length > kMaxSpanLength) return false;
    if (*length >= 0) AddSpan(event, *time, *length);
  }
  return true;
}

void EventImporter::AddSpan(const ScannedEvent& event, int64_t start, int64_t length) {
  TraceSpan span{start, length};
  span.track = TrackOf(event);
  span.kind = KindOfCategory(event.Unquoted(EventKey::kCategory));
  if (span.kind == SpanKind::kOperator) trace_.framework = TracedFramework::kPyTorch;

  const uint64_t details = event.present >> kFirstDetail & kAllDetails;
  if (details != 0) span.details = DetailsOf(event, details);
  if (event.Has(EventKey::kCorrelation)) {
    span.link = LinkOf(ScaledInteger(event.Unquoted(EventKey::kCorrelation), 0).value_or(-1));
  }

  const Bytes name = Text(event, EventKey::kName);
  if (IsOp(span.kind)) {
    // TensorFlow's long name is "NODE:TYPE".
    const Bytes long_name = event.Unquoted(EventKey::kLongName);
    const bool names_op = (details >> (static_cast<int>(SpanDetail::kOp) - 1) & 1) != 0;
    if (span.kind == SpanKind::kUnmarked && (names_op || IsNodeAndType(long_name, name))) {
      span.kind = SpanKind::kOperator;
    }
    if (name.starts_with('$')) span.kind = SpanKind::kFrame;
    if (IsProfilerStep(name)) span.kind = SpanKind::kStep;
  }
  const Bytes step = event.Raw(EventKey::kStepNumber);
  const bool is_numbered = !step.empty() && (step[0] == '"' || (step[0] >= '-' && step[0] <= '9'));
  if (IsOp(span.kind) && is_numbered) {
    span.kind = SpanKind::kStep;
    details_.assign(name).append(" ");
    span.name = trace_.InternName(details_.append(Text(event, EventKey::kStepNumber)));
  } else {
    RecentText& recent = recent_names_[HashInto(0, name) % recent_names_.size()];
    if (recent.id == kNone || !AreAlike(recent.text, name)) {
      recent.id = trace_.InternName(name);
      recent.text = trace_.names[recent.id];
    }
    span.name = recent.id;
  }
  trace_.Add(span);
}

void EventImporter::AddMemory(const ScannedEvent& event, int64_t time, bool has_failed) {
  const auto number = [&event](EventKey key, int64_t fallback) {
    return event.Has(key) ? ScaledInteger(event.Unquoted(key), 0).value_or(fallback) : fallback;
  };
  const std::pair device(number(EventKey::kDeviceType, 0), number(EventKey::kDeviceId, 0));
  if (last_device_id_ == kNone || device != last_device_) {
    last_device_ = device;
    last_device_id_ = DeviceOf(device.first, device.second);
  }
  const int64_t bytes = number(EventKey::kMemoryBytes, 0);
  if (has_failed) return trace_.Add(MemoryFailure{time, bytes, last_device_id_});
  trace_.Add(MemoryEvent{time, bytes, number(EventKey::kTotalAllocated, kNotRecorded),
                         number(EventKey::kTotalReserved, kNotRecorded),
                         static_cast<uint64_t>(number(EventKey::kAddress, 0)), last_device_id_,
                         TrackOf(event)});
}

uint32_t EventImporter::TrackOf(const ScannedEvent& event) {
  const Bytes process = event.Unquoted(EventKey::kProcess);
  const Bytes thread = event.Unquoted(EventKey::kThread);
  for (const RecentTrack& recent : recent_tracks_) {
    if (AreAlike(recent.thread, thread) && AreAlike(recent.process, process) &&
        recent.track != kNone) {
      return recent.track;
    }
  }
  RecentTrack& recent = recent_tracks_[next_recent_++ % recent_tracks_.size()];
  recent.process = spellings_[spellings_.Intern(process)];
  recent.thread = spellings_[spellings_.Intern(thread)];
  const uint32_t owner = trace_.ProcessOf(Text(event, EventKey::kProcess));
  return recent.track = trace_.TrackOf(owner, Text(event, EventKey::kThread));
}

}  // namespace loupe
