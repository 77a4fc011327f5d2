#include "formats/chrome_trace/event_scanner.h"

#include <algorithm>
#include <bit>

#include "model/trace/trace.h"

namespace loupe {
namespace {

struct KnownKey {
  Bytes text;
  EventKey key = EventKey::kOther;
};

constexpr EventKey KeyOf(SpanDetail detail) {
  return static_cast<EventKey>(static_cast<int>(EventKey::kFirstDetail) + static_cast<int>(detail) -
                               1);
}

constexpr KnownKey kEventKeys[] = {{"ph", EventKey::kPhase},     {"name", EventKey::kName},
                                   {"cat", EventKey::kCategory}, {"pid", EventKey::kProcess},
                                   {"tid", EventKey::kThread},   {"ts", EventKey::kTime},
                                   {"dur", EventKey::kDuration}, {"args", EventKey::kArguments}};

constexpr KnownKey kArgumentKeys[] = {{"name", EventKey::kArgumentName},
                                      {"labels", EventKey::kLabels},
                                      {"step_num", EventKey::kStepNumber},
                                      {"correlation", EventKey::kCorrelation},
                                      {"correlation_id", EventKey::kCorrelation},
                                      {"Bytes", EventKey::kMemoryBytes},
                                      {"Addr", EventKey::kAddress},
                                      {"Device Type", EventKey::kDeviceType},
                                      {"Device Id", EventKey::kDeviceId},
                                      {"Total Allocated", EventKey::kTotalAllocated},
                                      {"Total Reserved", EventKey::kTotalReserved},
                                      {"long_name", EventKey::kLongName},
                                      {"Input Dims", KeyOf(SpanDetail::kShapes)},
                                      {"Input dims", KeyOf(SpanDetail::kShapes)},
                                      {"shape", KeyOf(SpanDetail::kShapes)},
                                      {"Input type", KeyOf(SpanDetail::kTypes)},
                                      {"dtype", KeyOf(SpanDetail::kTypes)},
                                      {"Call stack", KeyOf(SpanDetail::kStack)},
                                      {"source", KeyOf(SpanDetail::kStack)},
                                      {"tf_op", KeyOf(SpanDetail::kOp)},
                                      {"hlo_op", KeyOf(SpanDetail::kOp)},
                                      {"hlo_module", KeyOf(SpanDetail::kModule)},
                                      {"grid", KeyOf(SpanDetail::kGrid)},
                                      {"block", KeyOf(SpanDetail::kBlock)},
                                      {"est. achieved occupancy %", KeyOf(SpanDetail::kOccupancy)},
                                      {"bytes", KeyOf(SpanDetail::kBytes)},
                                      {"Collective name", KeyOf(SpanDetail::kCollective)},
                                      {"In msg nelems", KeyOf(SpanDetail::kElements)},
                                      {"Group size", KeyOf(SpanDetail::kGroupSize)},
                                      {"kernel_details", KeyOf(SpanDetail::kOther)},
                                      {"memcpy_details", KeyOf(SpanDetail::kOther)}};

// A hash table in which no two known keys collide, so that a look-up is one comparison.
class KeyTable {
 public:
  template <size_t kCount>
  constexpr explicit KeyTable(const KnownKey (&keys)[kCount]) {
    for (const KnownKey& key : keys) {
      Slot& slot = slots_[PlaceOf(key.text)];
      has_collision_ |= slot.size != 0;
      slot = {key.text.data(), static_cast<uint8_t>(key.text.size()), key.key};
      for (size_t i = 0; i < std::min<size_t>(key.text.size(), 8); ++i) {
        slot.start |= uint64_t{static_cast<uint8_t>(key.text[i])} << (8 * i);
      }
    }
  }

  constexpr bool has_collision() const { return has_collision_; }

  // Eight bytes can be read at the start of `text`.
  [[gnu::always_inline]] EventKey Find(Bytes text) const {
    if (text.empty()) return EventKey::kOther;
    const Slot& slot = slots_[PlaceOf(text)];
    if (slot.size != text.size()) return EventKey::kOther;
    const bool is_known =
        text.size() <= 8 ? ((Load<uint64_t>(text.data()) ^ slot.start) << (64 - 8 * slot.size)) == 0
                         : AreEqual(text, Bytes(slot.text, slot.size));
    return is_known ? slot.key : EventKey::kOther;
  }

 private:
  struct Slot {
    const char* text = nullptr;
    uint8_t size = 0;
    EventKey key = EventKey::kOther;
    uint64_t start = 0;
  };

  static constexpr size_t kSlots = 128;

  static constexpr size_t PlaceOf(Bytes text) {
    const auto at = [text](size_t place) -> size_t { return static_cast<uint8_t>(text[place]); };
    return (at(0) * 3 + at(text.size() * 2 / 3) * 5 + at(text.size() - 1) * 5 + text.size()) %
           kSlots;
  }

  std::array<Slot, kSlots> slots_{};
  bool has_collision_ = false;
};

constexpr KeyTable kEventTable(kEventKeys);
constexpr KeyTable kArgumentTable(kArgumentKeys);
static_assert(!kEventTable.has_collision() && !kArgumentTable.has_collision(),
              "choose other factors in PlaceOf()");

constexpr uint64_t kEveryByte = 0x0101010101010101;

// The lowest bit that is set in these is the top bit of the first byte of `word` that fits.
constexpr uint64_t BytesBelow(uint64_t word, uint8_t limit) {
  return (word - kEveryByte * limit) & ~word & kEveryByte * 0x80;
}
constexpr uint64_t BytesEqual(uint64_t word, uint8_t byte) {
  return BytesBelow(word ^ kEveryByte * byte, 1);
}

// No method passes a zero byte, so none passes the padding. Each returns false, with `at_` on the
// byte that does not fit, if the text is not what it expects.
class EventScanner {
 public:
  EventScanner(const char* at, ScannedEvent& event) : at_(at), event_(event) {}

  const char* at() const { return at_; }

  [[gnu::always_inline]] bool Event() {
    const KeyTable* keys = &kEventTable;
    ++at_;
    if (Peek() == '}') return Take('}');
    for (;;) {
      if (Peek() != '"') return false;
      const char* name = at_ + 1;
      if (!String()) return false;
      const EventKey key = keys->Find(Bytes(name, at_ - name - 1));
      if (!Take(':')) return false;
      if (Peek() == '{' && key == EventKey::kArguments) {
        ++at_;
        keys = &kArgumentTable;
        if (Peek() != '}') continue;
      } else if (!Value(key)) {
        return false;
      }
      while (!Take(',')) {
        if (!Take('}')) return false;
        if (keys == &kEventTable) return true;
        keys = &kEventTable;
      }
    }
  }

 private:
  [[gnu::always_inline]] char Peek() {
    while (static_cast<uint8_t>(*at_ - 1) < ' ') ++at_;
    return *at_;
  }

  [[gnu::always_inline]] bool Take(char expected) {
    if (Peek() != expected) return false;
    ++at_;
    return true;
  }

  [[gnu::always_inline]] bool String() {
    for (++at_;;) {
      const auto word = Load<uint64_t>(at_);
      const uint64_t stops = BytesEqual(word, '"') | BytesEqual(word, '\\') | BytesBelow(word, 1);
      if (stops == 0) {
        at_ += sizeof(word);
        continue;
      }
      at_ += std::countr_zero(stops) / 8;
      if (*at_ == '"') break;
      if (*at_ == '\0' || *++at_ == '\0') return false;
      ++at_;
      has_escape_ = true;
    }
    ++at_;
    return true;
  }

  // A number, or a word such as true or NaN.
  [[gnu::always_inline]] bool Word() {
    const char* start = at_;
    for (;; at_ += sizeof(uint64_t)) {
      const auto word = Load<uint64_t>(at_);
      const uint64_t stops = BytesBelow(word, '#') | BytesEqual(word, ',') | BytesEqual(word, '}');
      if (stops == 0) continue;
      at_ += std::countr_zero(stops) / 8;
      return at_ != start;
    }
  }

  // Only the brackets are counted, since what lies in them is kept as text or not at all.
  [[gnu::always_inline]] bool Nested() {
    for (size_t depth = 0; *at_ != '\0' && depth <= kMaxEventNesting;) {
      if (*at_ == '"') {
        // A stray quote must not swallow the events that follow.
        if (!String() || (Peek() != ',' && *at_ != ':' && (*at_ | 0x20) != '}')) return false;
        continue;
      }
      const char bracket = static_cast<char>(*at_++ | 0x20);  // '[' becomes '{', and ']' '}'.
      depth += bracket == '{';
      if (bracket == '}' && --depth == 0) return true;
    }
    return false;
  }

  [[gnu::always_inline]] bool Value(EventKey key) {
    const char* start = at_;
    has_escape_ = false;
    if (!(*at_ == '"' ? String() : (*at_ | 0x20) == '{' ? Nested() : Word())) return false;
    const auto place = static_cast<int>(key);
    event_.values[place] = Bytes(start, at_ - start);
    event_.present |= uint64_t{*start != 'n'} << place;
    event_.escaped |= uint64_t{has_escape_} << place;
    return true;
  }

  const char* at_;
  ScannedEvent& event_;
  bool has_escape_ = false;
};

constexpr bool IsDecimalDigit(char letter) { return static_cast<uint8_t>(letter - '0') < 10; }

// The slow way, for any number. `digits` has no sign.
[[gnu::noinline]] std::optional<uint64_t> ScaledDigits(Bytes digits, int decimals) {
  constexpr int64_t kLargestExponent = 400;
  const size_t mark = std::min(digits.find_first_of("eE"), digits.size());
  int64_t exponent = 0;
  if (mark < digits.size()) {
    Bytes rest = digits.substr(mark + 1);
    const bool is_negative = rest.starts_with('-');
    if (is_negative || rest.starts_with('+')) rest.remove_prefix(1);
    if (rest.empty() || !std::ranges::all_of(rest, IsDecimalDigit)) return std::nullopt;
    for (const char digit : rest)
      exponent = std::min(exponent * 10 + digit - '0', kLargestExponent);
    if (is_negative) exponent = -exponent;
  }
  digits = digits.substr(0, mark);
  const size_t point = std::min(digits.find('.'), digits.size());
  int64_t wanted = static_cast<int64_t>(point) + exponent + decimals;  // Digits before the point.
  if (point == 0) return std::nullopt;
  uint64_t value = 0;
  for (size_t i = 0; i < digits.size() || wanted > 0; ++i) {
    if (i == point) continue;
    const char digit = i < digits.size() ? digits[i] : '0';
    if (!IsDecimalDigit(digit) || (wanted > 0 && value > kMaxTraceTime / 10)) return std::nullopt;
    if (wanted > 0) value = value * 10 + (digit - '0');
    if (wanted == 0) value += digit >= '5';
    --wanted;
  }
  return value;
}

}  // namespace

ScanOutcome ScanEvent(const char*& at, const char* end, ScannedEvent& event) {
  event.present = event.escaped = 0;
  EventScanner scanner(at, event);
  if (!scanner.Event()) {
    return scanner.at() == end ? ScanOutcome::kCutShort : ScanOutcome::kMalformed;
  }
  at = scanner.at();
  return ScanOutcome::kWhole;
}

std::optional<int64_t> ScaledInteger(Bytes number, int decimals) {
  const bool is_negative = number.starts_with('-');
  if (is_negative) number.remove_prefix(1);
  // Most are digits, with or without exactly as many decimals as are wanted.
  const size_t size = number.size();
  const bool has_point =
      size > static_cast<size_t>(decimals) + 1 && number[size - decimals - 1] == '.';
  const size_t point = has_point ? size - decimals - 1 : size;
  bool is_plain = size > 0 && point + decimals <= 19;
  uint64_t value = 0;
  for (size_t i = 0; i < point; ++i) {
    is_plain &= IsDecimalDigit(number[i]);
    value = value * 10 + (number[i] & 15);
  }
  for (int i = 1; i <= decimals; ++i) {
    const char digit = has_point ? number[point + i] : '0';
    is_plain &= IsDecimalDigit(digit);
    value = value * 10 + (digit & 15);
  }
  if (!is_plain) value = ScaledDigits(number, decimals).value_or(UINT64_MAX);
  if (value > kMaxTraceTime) return std::nullopt;
  return is_negative ? -static_cast<int64_t>(value) : static_cast<int64_t>(value);
}

}  // namespace loupe
