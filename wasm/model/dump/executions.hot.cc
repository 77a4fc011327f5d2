#include "model/dump/executions.h"

namespace loupe {
namespace {

Rows AppendAll(const std::vector<int64_t>& ids, Column<int64_t>& column) {
  const uint32_t begin = column.size();
  for (const int64_t id : ids) column.Append(id);
  return {begin, column.size()};
}

}  // namespace

void Executions::Append(const ExecutionRecord& record, std::span<const Health> healths,
                        const RecordPlace& place, uint32_t graph, uint32_t stack,
                        uint32_t forward) {
  const uint32_t first_stored = healths_.size();
  for (const Health& health : healths) {
    if (health.faults != 0) alerts_.Append(healths_.size());
    healths_.Append(health);
  }
  const auto& devices = record.output_device_ids;
  executions_.Append({.wall_time = record.wall_time,
                      .place = place,
                      .type = types_.Intern(record.op_type),
                      .graph = graph,
                      .stack = stack,
                      .device = devices.empty() ? kNone : static_cast<uint32_t>(devices[0]),
                      .mode = record.mode,
                      .inputs = AppendAll(record.input_ids, input_ids_),
                      .outputs = AppendAll(record.output_ids, output_ids_),
                      .stored = {first_stored, healths_.size()},
                      .step = record.step == 0 ? kNone : record.step,
                      .forward = forward});
}

uint32_t Executions::OwnerOfStored(uint32_t row) const {
  return PartitionPoint(0, size(), [&](uint32_t i) { return executions_[i].stored.end <= row; });
}

Faults Executions::FaultsOf(uint32_t execution) const {
  const Rows stored = executions_[execution].stored;
  Faults faults = 0;
  for (uint32_t row = stored.begin; row < stored.end; ++row) faults |= healths_.faults(row);
  return faults;
}

}  // namespace loupe
