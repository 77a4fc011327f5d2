#include "model/trace/trace.h"

#include "base/text.h"

namespace loupe {

Trace::Trace() { texts.Intern(""); }

uint32_t Trace::Intern(StringPool& pool, Bytes text) {
  constexpr size_t kBytesOfAnEntry = 64;
  const uint32_t known = pool.size();
  const uint32_t id = pool.Intern(text);
  if (id == known) text_bytes_ += text.size() + kBytesOfAnEntry;
  return id;
}

uint32_t Trace::ProcessOf(Bytes id) {
  const auto [at, is_new] = ids_.try_emplace({kNone, std::string(id)}, processes.size());
  if (is_new) processes.push_back({std::string(id)});
  if (is_new) text_bytes_ += 2 * id.size();
  return at->second;
}

uint32_t Trace::TrackOf(uint32_t process, Bytes id) {
  const auto [at, is_new] = ids_.try_emplace({process, std::string(id)}, tracks.size());
  if (is_new) tracks.push_back({process, std::string(id)});
  if (is_new) text_bytes_ += 2 * id.size();
  return at->second;
}

std::string Trace::ExceededLimit() const {
  if (text_bytes_ > kMaxTraceTextBytes) return Counted(kMaxTraceTextBytes, "byte") + " of names";
  if (memory_devices.size() > kMaxTraceDevices) return Counted(kMaxTraceDevices, "allocator");
  if (size() + other_events_ >= kMaxTraceEvents) return Counted(kMaxTraceEvents, "event");
  return Counted(kMaxTraceTracks, "thread");
}

Bytes Trace::Detail(uint32_t details, SpanDetail kind) const {
  for (const Bytes entry : Split(texts[details], Bytes("\0", 1))) {
    if (entry.starts_with(static_cast<char>(kind))) return entry.substr(1);
  }
  return {};
}

std::string Abridged(Bytes name) {
  size_t size = 200;
  if (name.size() <= size) return std::string(name);
  while (size > 0 && (name[size] & 0xC0) == 0x80) --size;
  return std::string(name.substr(0, size)) + "…";
}

}  // namespace loupe
