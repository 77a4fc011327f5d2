#include "formats/xplane/plane.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string>

#include "io/wire.h"
#include "rpc/json.h"

namespace loupe {
namespace {

// The fields of a message, one after another. Generated classes would build every event as an
// object, at ten times its size.
class PlaneFields {
 public:
  // Adds one to `malformed` if the message proves to be.
  PlaneFields(Bytes message, uint32_t& malformed) : wire_(message), malformed_(malformed) {}

  bool Next() {
    if (!wire_.more()) return false;
    key = wire_.Varint();
    switch (key & 7) {
      case 0:
        number = wire_.Varint();
        break;
      case 1:
        number = wire_.Fixed<uint64_t>();
        break;
      case 2:
        bytes = wire_.Delimited();
        break;
      case 5:
        number = wire_.Fixed<uint32_t>();
        break;
      default:
        wire_.Fail();
    }
    malformed_ += wire_.ok() ? 0 : 1;
    return wire_.ok();
  }

  bool ok() const { return wire_.ok(); }

  uint64_t key = 0;
  uint64_t number = 0;
  Bytes bytes;

 private:
  WireReader wire_;
  uint32_t& malformed_;
};

// The stats that are used. The first ones are the SpanDetails, by their numbers.
enum class StatRole : uint8_t {
  kNone,
  kStepNumber = static_cast<int>(SpanDetail::kOther) + 1,
  kCorrelation,
  kAllocator,
  kAddress,
  kAllocation,
  kAllocated,
  kReserved,
  kCount
};

StatRole RoleOfStat(Bytes name) {
  const auto detail = [](SpanDetail kind) { return static_cast<StatRole>(kind); };
  if (name == "shape" || name == "tensor_shapes") return detail(SpanDetail::kShapes);
  if (name == "data_type") return detail(SpanDetail::kTypes);
  if (name == "source") return detail(SpanDetail::kStack);
  if (name == "tf_op" || name == "hlo_op") return detail(SpanDetail::kOp);
  if (name == "hlo_module") return detail(SpanDetail::kModule);
  if (name == "kernel_details" || name == "memcpy_details") return detail(SpanDetail::kOther);
  if (name == "step_num") return StatRole::kStepNumber;
  if (name == "correlation_id") return StatRole::kCorrelation;
  if (name == "allocator_name") return StatRole::kAllocator;
  if (name == "addr") return StatRole::kAddress;
  if (name == "allocation_bytes") return StatRole::kAllocation;
  if (name == "bytes_allocated") return StatRole::kAllocated;
  return name == "bytes_reserved" ? StatRole::kReserved : StatRole::kNone;
}

struct StatValue {
  enum class Kind : uint8_t { kAbsent, kSigned, kUnsigned, kDouble, kText };

  std::string Text() const {
    if (kind == Kind::kSigned) return std::to_string(static_cast<int64_t>(bits));
    if (kind == Kind::kUnsigned) return std::to_string(bits);
    std::string spelled(text);
    const auto real = std::bit_cast<double>(bits);
    if (kind == Kind::kDouble && std::isfinite(real)) AppendDouble(spelled, real);
    return spelled;
  }

  // A size in bytes, such that two can be added. 0 if it is none.
  int64_t Size() const {
    const double real = kind == Kind::kDouble ? std::bit_cast<double>(bits) : 0;
    const int64_t size = kind != Kind::kDouble   ? static_cast<int64_t>(bits)
                         : std::abs(real) < 1e18 ? static_cast<int64_t>(real)
                                                 : 0;
    return std::clamp(size, -kMaxTraceTime, kMaxTraceTime);
  }

  explicit operator bool() const { return kind != Kind::kAbsent; }

  Kind kind = Kind::kAbsent;
  uint64_t bits = 0;
  Bytes text;
};

struct EventMetadata {
  Bytes name;
  Bytes display_name;
  std::vector<std::pair<StatRole, StatValue>> stats;  // At most one of each role.
  uint32_t name_id = kNone;
};

class PlaneImporter {
 public:
  PlaneImporter(std::optional<int64_t>& origin_ns, Trace& trace)
      : origin_ns_(origin_ns), trace_(trace) {}

  uint32_t Import(Bytes plane) {
    // Planes may share an id, and the maps come after the lines.
    process_ = trace_.ProcessOf(std::to_string(trace_.processes.size()));
    for (PlaneFields field(plane, malformed_); field.Next();) {
      if (field.key == BytesField(2)) trace_.processes[process_].name = Abridged(field.bytes);
      if (field.key == BytesField(5)) AddStatMetadata(field.bytes);
    }
    uint32_t counted_already = 0;
    for (PlaneFields field(plane, counted_already); field.Next();) {
      if (field.key == BytesField(4)) AddEventMetadata(field.bytes);
    }
    for (PlaneFields field(plane, counted_already); field.Next() && !trace_.is_full();) {
      if (field.key == BytesField(3)) AddLine(field.bytes);
    }
    return malformed_;
  }

 private:
  using Stats = std::array<StatValue, static_cast<size_t>(StatRole::kCount)>;

  std::pair<uint64_t, Bytes> EntryOf(Bytes entry) {
    std::pair<uint64_t, Bytes> parts;
    for (PlaneFields field(entry, malformed_); field.Next();) {
      if (field.key == VarintField(1)) parts.first = field.number;
      if (field.key == BytesField(2)) parts.second = field.bytes;
    }
    return parts;
  }

  void AddStatMetadata(Bytes entry) {
    const auto [id, metadata] = EntryOf(entry);
    const Bytes name = EntryOf(metadata).second;  // Its own first fields are an id and a name too.
    stat_metadata_[id] = {name, RoleOfStat(name)};
  }

  void AddEventMetadata(Bytes entry) {
    const auto [id, message] = EntryOf(entry);
    EventMetadata& metadata = event_metadata_[id] = {};
    Stats stats;
    for (PlaneFields field(message, malformed_); field.Next();) {
      if (field.key == BytesField(2)) metadata.name = field.bytes;
      if (field.key == BytesField(4)) metadata.display_name = field.bytes;
      if (field.key == BytesField(5)) ReadStat(field.bytes, stats);
    }
    for (size_t role = 1; role < stats.size(); ++role) {
      if (stats[role]) metadata.stats.emplace_back(static_cast<StatRole>(role), stats[role]);
    }
  }

  void ReadStat(Bytes stat, Stats& stats) {
    using enum StatValue::Kind;
    constexpr size_t kMostTextBytes = 4096;  // Every event can refer to the one text.
    uint64_t id = 0;
    StatValue value;
    for (PlaneFields field(stat, malformed_); field.Next();) {
      if (field.key == VarintField(1)) id = field.number;
      if (field.key == Fixed64Field(2)) value = {kDouble, field.number};
      if (field.key == VarintField(3)) value = {kUnsigned, field.number};
      if (field.key == VarintField(4)) value = {kSigned, field.number};
      if (field.key == BytesField(5)) value = {kText, 0, field.bytes};
      if (field.key == VarintField(7)) value = {kText, 0, StatMetadataOf(field.number).first};
    }
    value.text = value.text.substr(0, kMostTextBytes);
    stats[static_cast<size_t>(StatMetadataOf(id).second)] = value;
  }

  std::pair<Bytes, StatRole> StatMetadataOf(uint64_t id) const {
    const auto found = stat_metadata_.find(id);
    return found == stat_metadata_.end() ? std::pair(Bytes(), StatRole::kNone) : found->second;
  }

  void AddLine(Bytes line) {
    uint64_t id = 0;
    int64_t timestamp_ns = 0;
    Bytes name;
    Bytes display_name;
    bool has_events = false;
    for (PlaneFields field(line, malformed_); field.Next();) {
      if (field.key == VarintField(1)) id = field.number;
      if (field.key == BytesField(2)) name = field.bytes;
      if (field.key == VarintField(3)) timestamp_ns = static_cast<int64_t>(field.number);
      if (field.key == BytesField(11)) display_name = field.bytes;
      has_events |= field.key == BytesField(4);
    }
    if (!has_events) return;
    const uint32_t track = trace_.TrackOf(process_, std::to_string(id));
    if (!name.empty() || !display_name.empty()) {
      trace_.tracks[track].name = Abridged(display_name.empty() ? name : display_name);
    }
    // Picoseconds from 1970 would overflow. A line that is over 23 days from the first is moved.
    constexpr int64_t kFarthestNs = kMaxTraceTime / 2000;
    timestamp_ns = std::clamp(timestamp_ns, -kMaxTraceTime, kMaxTraceTime);
    if (!origin_ns_) origin_ns_ = timestamp_ns;
    const int64_t start = std::clamp(timestamp_ns - *origin_ns_, -kFarthestNs, kFarthestNs) * 1000;
    uint32_t counted_already = 0;
    for (PlaneFields field(line, counted_already); field.Next() && !trace_.is_full();) {
      if (field.key == BytesField(4)) AddEvent(field.bytes, track, start);
    }
  }

  void AddEvent(Bytes event, uint32_t track, int64_t line_start) {
    uint64_t id = 0;
    int64_t offset = 0;
    int64_t length = 0;
    bool is_total = false;
    Stats stats;
    PlaneFields field(event, malformed_);
    while (field.Next()) {
      if (field.key == VarintField(1)) id = field.number;
      if (field.key == VarintField(2)) offset = static_cast<int64_t>(field.number);
      if (field.key == VarintField(3)) length = static_cast<int64_t>(field.number);
      if (field.key == BytesField(4)) ReadStat(field.bytes, stats);
      is_total = field.key == VarintField(5) || (is_total && field.key != VarintField(2));
    }
    if (!field.ok()) return;
    if (offset > kMaxTraceTime / 2 || offset < -kMaxTraceTime / 2 || length > kMaxSpanLength) {
      return void(++malformed_);
    }
    const auto found = event_metadata_.find(id);
    EventMetadata& metadata = found == event_metadata_.end() ? unnamed_ : found->second;
    for (const auto& [role, value] : metadata.stats) {
      if (!stats[static_cast<size_t>(role)]) stats[static_cast<size_t>(role)] = value;
    }
    const auto stat = [&stats](auto role) -> const StatValue& {
      return stats[static_cast<size_t>(role)];
    };
    const Bytes name = metadata.display_name.empty() ? metadata.name : metadata.display_name;
    const bool is_free = name == "MemoryDeallocation";
    const bool is_memory = is_free || name == "MemoryAllocation";
    const bool is_span = length > 0 && !is_total;
    if (!is_memory && !is_span) return;

    const bool is_node = IsNodeAndType(metadata.name, name);
    details_.clear();
    for (size_t kind = 1; kind <= static_cast<size_t>(SpanDetail::kOther); ++kind) {
      if (stats[kind]) AppendDetail(details_, static_cast<SpanDetail>(kind), stats[kind].Text());
    }
    if (is_node) AppendDetail(details_, SpanDetail::kOp, Abridged(metadata.name));
    const uint32_t details = trace_.InternText(details_);
    if (is_memory) {
      const int64_t bytes = std::abs(stat(StatRole::kAllocation).Size());
      trace_.Add(MemoryEvent{line_start + offset, is_free ? -bytes : bytes,
                             stat(StatRole::kAllocated).Size() + stat(StatRole::kReserved).Size(),
                             kNotRecorded, stat(StatRole::kAddress).bits,
                             trace_.memory_devices.Intern(stat(StatRole::kAllocator).Text()), track,
                             details});
    }
    if (!is_span) return;

    TraceSpan span{line_start + offset, length, 0, track, details};
    if (stat(StatRole::kCorrelation)) span.link = LinkOf(stat(StatRole::kCorrelation).Size());
    if (is_node || stat(SpanDetail::kOp)) span.kind = SpanKind::kOperator;
    if (name.starts_with('$')) span.kind = SpanKind::kFrame;
    if (IsProfilerStep(name)) span.kind = SpanKind::kStep;
    if (IsOp(span.kind) && stat(StatRole::kStepNumber)) {
      span.kind = SpanKind::kStep;
      span.name = trace_.InternName(Abridged(name) + " " + stat(StatRole::kStepNumber).Text());
    } else {
      if (metadata.name_id == kNone) metadata.name_id = trace_.InternName(name);
      span.name = metadata.name_id;
    }
    trace_.Add(span);
  }

  std::optional<int64_t>& origin_ns_;
  Trace& trace_;
  uint32_t process_ = 0;
  uint32_t malformed_ = 0;
  std::map<uint64_t, std::pair<Bytes, StatRole>> stat_metadata_;
  std::map<uint64_t, EventMetadata> event_metadata_;
  EventMetadata unnamed_;
  std::string details_;
};

}  // namespace

uint32_t AddPlane(Bytes plane, std::optional<int64_t>& origin_ns, Trace& trace) {
  return PlaneImporter(origin_ns, trace).Import(plane);
}

}  // namespace loupe
