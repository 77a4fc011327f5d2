// Gives the events of the Trace Event Format their meaning.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/chrome_trace/event_scanner.h"
#include "model/trace/trace.h"

namespace loupe {

// Adds events to a trace, which it borrows. Counters, flows and async events are passed over.
class EventImporter {
 public:
  explicit EventImporter(Trace& trace) : trace_(trace) {}

  // Returns false if the event was dropped because its time is no number, or is out of range.
  bool Add(const ScannedEvent& event);

  // Gives each begin so far the length to its end. It may be called again after more events.
  void PairEdges();

 private:
  // A "B" or an "E".
  struct Edge {
    int64_t time;
    uint32_t track;
    uint32_t span;  // kNone for an end.
  };

  struct RecentTrack {
    Bytes process;  // As they are spelled, in spellings_.
    Bytes thread;
    uint32_t track = kNone;
  };

  // Most events repeat the texts of a recent one, and finding them so is quicker than in a pool.
  struct RecentText {
    Bytes text;
    uint32_t id = kNone;
  };

  // `details` has a bit for each SpanDetail that the event has.
  uint32_t DetailsOf(const ScannedEvent& event, uint64_t details);
  void AddSpan(const ScannedEvent& event, int64_t start, int64_t length);
  void AddMemory(const ScannedEvent& event, int64_t time, bool has_failed);
  void AddMetadata(const ScannedEvent& event);
  uint32_t DeviceOf(int64_t type, int64_t id);
  uint32_t TrackOf(const ScannedEvent& event);

  // The result is valid until the next call.
  Bytes Text(const ScannedEvent& event, EventKey key) {
    return (event.escaped >> static_cast<int>(key) & 1) == 0 ? event.Unquoted(key)
                                                             : Unescaped(event, key);
  }
  Bytes Unescaped(const ScannedEvent& event, EventKey key);

  Trace& trace_;
  Column<Edge> edges_;
  std::array<RecentTrack, 4> recent_tracks_;
  StringPool spellings_;
  std::array<RecentText, 512> recent_names_;
  std::array<RecentText, 512> recent_details_;
  size_t next_recent_ = 0;
  std::pair<int64_t, int64_t> last_device_;  // The type and id of the last memory event.
  uint32_t last_device_id_ = kNone;
  std::string unescaped_;
  std::string details_;
};

}  // namespace loupe
