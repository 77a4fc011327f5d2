// Finds the values of one event of a trace in its JSON text, without copying or converting them.
// A library's parser, which builds a tree or calls back for every token, is several times slower.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/bytes.h"

namespace loupe {

constexpr size_t kMaxEventNesting = 100;

// The scanner reads a word at a time, so this many zeros must follow its text.
constexpr size_t kEventPaddingBytes = 16;

// The keys that are kept. Those from kArgumentName on are keys of "args".
enum class EventKey : uint8_t {
  kPhase,
  kName,
  kCategory,
  kProcess,
  kThread,
  kTime,
  kDuration,
  kArguments,
  kArgumentName,
  kLabels,
  kStepNumber,
  kCorrelation,
  kMemoryBytes,
  kAddress,
  kDeviceType,
  kDeviceId,
  kTotalAllocated,
  kTotalReserved,
  kLongName,
  kFirstDetail,  // This and the following ones are the SpanDetails, in their order.
  kOther = 63,
};

enum class ScanOutcome { kWhole, kCutShort, kMalformed };

struct ScannedEvent {
  bool Has(EventKey key) const { return (present >> static_cast<int>(key) & 1) != 0; }

  // As it is spelled, with any quotes. Empty if the key is absent, or its value null.
  Bytes Raw(EventKey key) const { return Has(key) ? values[static_cast<size_t>(key)] : Bytes(); }

  // Without quotes, but with any escapes.
  Bytes Unquoted(EventKey key) const {
    const Bytes raw = Raw(key);
    return raw.starts_with('"') ? Bytes(raw.data() + 1, raw.size() - 2) : raw;
  }

  uint64_t present = 0;  // These two have a bit for each key.
  uint64_t escaped = 0;
  std::array<Bytes, 64> values;
};

// Scans the object that begins at `at`, which is '{'. If it is whole, moves `at` past it.
ScanOutcome ScanEvent(const char*& at, const char* end, ScannedEvent& event);

// A JSON number times 10^`decimals`, to the nearest whole number, from its digits: a double would
// lose the nanoseconds of a Unix time. Returns nullopt if it is no number, or beyond ±4 × 10^18.
std::optional<int64_t> ScaledInteger(Bytes number, int decimals);

}  // namespace loupe
