#include "model/dump/traces.h"

namespace loupe {

[[gnu::always_inline]] inline void Traces::AppendRest(uint32_t site, double wall_time,
                                                      Faults faults, const RecordPlace& place) {
  ++sites_[site].trace_count;
  if (faults != 0) alerts_.Append(size());
  wall_times_.Append(wall_time);
  places_.Append(place);
  site_ids_.Append(site);
}

void Traces::Append(uint32_t site, double wall_time, const Health& health,
                    const RecordPlace& place) {
  healths_.Append(health);
  AppendRest(site, wall_time, health.faults, place);
}

void Traces::AppendLike(uint32_t site, double wall_time, uint32_t alike, const RecordPlace& place) {
  healths_.AppendCopyOf(alike);
  AppendRest(site, wall_time, healths_.faults(alike), place);
}

uint32_t Traces::InternSite(const TraceRecord& record, Graphs& graphs) {
  if (!site_ids_.empty()) {
    const uint32_t guess = ExpectedSite();
    const TraceSite& site = sites_[guess];
    const Op& op = graphs.ops()[site.op];
    if (AreEqual(op.name, record.op_name) && site.slot == record.slot && site.mode == record.mode &&
        AreEqual(site.device, record.device) &&
        AreEqual(graphs.graphs()[op.graph].id, record.graph_id)) {
      return guess;
    }
  }
  key_.clear();
  AppendRaw(key_, record.slot);
  AppendRaw(key_, record.mode);
  for (const Bytes part : {record.graph_id, record.op_name, record.device}) {
    AppendRaw(key_, part.size());
    key_ += part;
  }
  const uint32_t id = site_keys_.Intern(key_);
  if (id == sites_.size()) {
    const uint32_t op = graphs.InternOp(graphs.InternGraph(record.graph_id), record.op_name);
    sites_.push_back({op, record.slot, record.mode, std::string(record.device)});
  }
  if (!site_ids_.empty()) sites_[site_ids_.back()].usual_successor = id;
  return id;
}

}  // namespace loupe
