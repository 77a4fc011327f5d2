// The Trace Event Format: {"traceEvents": [EVENT, ...], ...}, or the bare list, which need not end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/chrome_trace/event_importer.h"
#include "formats/trace_reader.h"

namespace loupe {

constexpr size_t kMaxTraceEventBytes = 16 << 20;

// Holds one event at a time. After a malformed one it goes on from the next that is sound.
class ChromeParser final : public TraceParser {
 public:
  ChromeParser(std::string path, Trace& trace, Diagnostics& diagnostics);

  void End() override;
  void Settle() override;
  bool IsWhole() const override;

  // Whether a file that begins with `head` is a trace. nullopt if `head` is too short to tell.
  static std::optional<bool> IsTrace(Bytes head);

 private:
  enum class Place { kStart, kTopKey, kTopValue, kEvents, kAfterDamage, kDone };

  void Take(Bytes block) override;
  void Parse();

  // Each returns whether to go on, which is false if it needs more bytes.
  bool ParseStart();
  bool ParseTopKey();
  bool ParseTopValue();
  bool ParseEvents();

  void UseTopValue();
  void SkipDamage(const char* code, const std::string& what);
  bool SkipSpace();
  uint64_t offset() const { return fed_bytes() - (end_ - at_); }

  EventImporter importer_;
  ScannedEvent event_;
  Place place_ = Place::kStart;
  std::optional<bool> is_trace_;
  bool is_sniffing_ = false;
  bool is_bare_list_ = false;

  std::string buffer_;  // What is not parsed yet.
  size_t wanted_bytes_ = 0;
  const char* at_ = nullptr;  // Within buffer_, during Parse().
  const char* end_ = nullptr;

  // Of a value at the top level, which may be too large to hold.
  std::string key_;
  std::string value_;
  uint64_t depth_ = 0;
  bool is_in_string_ = false;
  bool follows_backslash_ = false;
};

}  // namespace loupe
