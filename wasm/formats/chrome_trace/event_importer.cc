#include "formats/chrome_trace/event_importer.h"

#include "model/trace/sort_runs.h"
#include "rpc/json.h"

namespace loupe {

Bytes EventImporter::Unescaped(const ScannedEvent& event, EventKey key) {
  // A list, or a string that breaks JSON's rules, stays as it is spelled.
  unescaped_ = event.Unquoted(key);
  if (event.Raw(key).starts_with('"')) {
    JsonIn::Parse(event.Raw(key), [this](JsonIn text) { unescaped_ = text.Text(); });
  }
  return unescaped_;
}

void EventImporter::AddMetadata(const ScannedEvent& event) {
  const Bytes what = event.Unquoted(EventKey::kName);
  if (what == "thread_name") {
    const uint32_t track = TrackOf(event);
    trace_.tracks[track].name = Abridged(Text(event, EventKey::kArgumentName));
  } else if (what == "process_name" || what == "process_labels") {
    TraceProcess& process = trace_.processes[trace_.ProcessOf(Text(event, EventKey::kProcess))];
    if (what == "process_name") process.name = Abridged(Text(event, EventKey::kArgumentName));
    if (what == "process_labels") process.label = Abridged(Text(event, EventKey::kLabels));
  }
}

uint32_t EventImporter::DeviceOf(int64_t type, int64_t id) {
  const std::string kind = type == 1 ? "cuda" : "device" + std::to_string(type);
  return trace_.memory_devices.Intern(type == 0 ? "cpu" : kind + ":" + std::to_string(id));
}

void EventImporter::PairEdges() {
  if (edges_.empty()) return;
  std::vector<int64_t> times(edges_.size());
  for (uint32_t i = 0; i < edges_.size(); ++i) times[i] = edges_[i].time;
  std::vector<std::vector<uint32_t>> open(trace_.tracks.size());
  for (const uint32_t i : OrderOf(times)) {
    const Edge& edge = edges_[i];
    std::vector<uint32_t>& begins = open[edge.track];
    if (edge.span != kNone) {
      begins.push_back(edge.span);
      trace_.lengths.Set(edge.span, -1);
    } else if (!begins.empty()) {
      trace_.lengths.Set(begins.back(), edge.time - trace_.starts[begins.back()]);
      begins.pop_back();
    }
  }
}

}  // namespace loupe
