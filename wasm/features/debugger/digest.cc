#include "features/debugger/digest.h"

namespace loupe {

Condition ConditionOf(Faults faults) {
  if ((faults & kNaN) != 0) return Condition::kNan;
  if ((faults & kUnspecified) != 0) return Condition::kBad;
  return faults != 0 ? Condition::kInf : Condition::kHealthy;
}

HealthReport ReportOf(const Health& health) {
  HealthReport report{.faults = NameOfFaults(health.faults)};
  const ValueCounts& counts = health.counts;
  if (health.level >= HealthLevel::kFlag) report.condition = ConditionOf(health.faults);
  if (health.dtype != DType::kInvalid) report.dtype = NameOf(health.dtype);
  if (report.dtype || health.level >= HealthLevel::kCounts) report.size = health.size;
  if (health.level >= HealthLevel::kCounts) {
    report.nan = counts.nan;
    report.pos_inf = counts.pos_inf;
    report.neg_inf = counts.neg_inf;
  }
  if (health.level >= HealthLevel::kSigns) {
    report.negative = counts.negative;
    report.zero = counts.zero;
    report.positive = counts.positive;
  }
  if (health.has_range()) {
    report.min = counts.min;
    report.max = counts.max;
  }
  return report;
}

std::optional<Place> PlaceOf(const Code& code, const Frame* frame) {
  const SourceFile* file = frame == nullptr ? nullptr : code.FileOf(*frame);
  if (file == nullptr) return std::nullopt;
  return Place{frame->file, file->path, frame->line, frame->function};
}

Digest DigestOf(const Dump& dump, Value value) {
  Digest digest{.value = value,
                .op_type = TypeOf(dump, value),
                .place = PlaceOf(dump.code, dump.code.UserFrame(StackOf(dump, value))),
                .health = ReportOf(HealthOf(dump, value))};
  if (value.is_trace()) {
    const int32_t slot = dump.traces.site(value.index).slot;
    digest.op_name =
        dump.OpOfTrace(value.index).name + (slot == 0 ? "" : ":" + std::to_string(slot));
  } else {
    digest.op_name = RecordedName(dump.code.stacks()[StackOf(dump, value)].context);
  }
  return digest;
}

std::optional<CallReport> CallReportOf(const DataFlow& flow, Value value) {
  const Call* call = flow.CallOf(value);
  if (call == nullptr) return std::nullopt;
  CallReport report{.number = static_cast<uint32_t>(call - flow.timeline().calls().data()) + 1,
                    .traces = call->moments.size()};
  if (call->graph != kNone) report.name = flow.dump().graphs.graphs()[call->graph].name;
  if (call->execution != kNone) {
    report.execution = call->execution;
    if (report.name.empty()) report.name = flow.dump().executions.type(call->execution);
  }
  if (report.traces > 0) report.first_trace = flow.timeline().TraceAt(call->moments.begin);
  return report;
}

}  // namespace loupe
