#include "features/memory/instant.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "base/sort.h"

namespace loupe {
namespace {

constexpr size_t kMostScopes = 100;

// To free less than one part in this many of what is alive is no help.
constexpr int64_t kNegligibleShare = 1000;

// By tensor: the time between the uses before and after the instant, or 0 while it is in use.
std::vector<int64_t> IdleTimes(const TimedStep& step, int64_t time_us) {
  std::vector<int64_t> from_us(step.tensors.size());
  std::vector<int64_t> to_us(step.tensors.size(), INT64_MAX);
  const auto note = [&](size_t tensor, const StepOp& op) {
    if (op.start_us <= time_us) from_us[tensor] = std::max(from_us[tensor], op.end_us);
    if (op.start_us > time_us) to_us[tensor] = std::min(to_us[tensor], op.start_us);
  };
  for (size_t id = 0; id < step.tensors.size(); ++id) note(id, step.ops[step.tensors[id].producer]);
  for (const auto [tensor, op] : step.uses) note(tensor, step.ops[op]);
  for (size_t id = 0; id < to_us.size(); ++id) {
    to_us[id] = from_us[id] < time_us && to_us[id] != INT64_MAX ? to_us[id] - from_us[id] : 0;
  }
  return to_us;
}

std::vector<ScopeTotal> TotalsOf(const TimedStep& step, const std::vector<uint32_t>& tensors,
                                 size_t scope_size) {
  std::map<std::string_view, ScopeTotal> by_scope;
  for (const uint32_t id : tensors) {
    const std::string_view name = step.ops[step.tensors[id].producer].name;
    const size_t slash = name.find('/', scope_size);
    ScopeTotal& total = by_scope[name.substr(0, slash < name.size() ? slash + 1 : scope_size)];
    total.bytes = SaturatingAdd(total.bytes, std::max<int64_t>(step.tensors[id].bytes, 0));
    ++total.tensors;
  }
  std::vector<ScopeTotal> totals;
  totals.reserve(by_scope.size());
  for (const auto& [scope, total] : by_scope) {
    totals.push_back({std::string(scope), total.bytes, total.tensors});
  }
  Sort(totals, std::greater(), &ScopeTotal::bytes);
  totals.resize(std::min(totals.size(), kMostScopes));
  return totals;
}

void Locate(const TimedStep& step, const Usage& usage, uint32_t device, Instant& instant) {
  for (const auto [from_us, bytes] : usage.levels) {
    if (from_us < instant.time_us) instant.previous_us = from_us;
    if (from_us > instant.time_us) {
      if (from_us < step.DurationUs()) instant.next_us = from_us;
      break;
    }
    instant.bytes = bytes;
  }
  const StepOp* running = nullptr;
  for (const StepOp& op : step.ops) {
    if (op.device != device || op.start_us > instant.time_us || op.end_us < instant.time_us)
      continue;
    if (running == nullptr || op.start_us >= running->start_us) running = &op;
  }
  if (running != nullptr) instant.running = ReportOf(*running);
}

}  // namespace

OpReport ReportOf(const StepOp& op) {
  return {op.name,
          op.type,
          op.device,
          op.start_us,
          std::max(op.end_us, op.start_us) - op.start_us,
          std::string(op.node),
          std::string(op.function)};
}

Instant InstantOf(const TimedStep& step, const Usage& usage, const InstantRequest& request) {
  Instant instant{request.time_us.value_or(usage.peak_us)};
  Locate(step, usage, request.device, instant);

  std::vector<uint32_t> alive;
  for (uint32_t id = 0; id < step.tensors.size(); ++id) {
    const StepTensor& tensor = step.tensors[id];
    if (tensor.device == request.device && tensor.IsAliveAt(instant.time_us) &&
        step.ops[tensor.producer].name.starts_with(request.scope)) {
      alive.push_back(id);
    }
  }
  instant.scopes = TotalsOf(step, alive, request.scope.size());

  const std::vector<int64_t> idle_us = IdleTimes(step, instant.time_us);
  const auto weight = [&](uint32_t id) {
    return static_cast<double>(step.tensors[id].bytes) *
           (request.only_idle ? static_cast<double>(idle_us[id]) : 1);
  };
  if (request.only_idle) {
    std::erase_if(alive, [&](uint32_t id) {
      return weight(id) <= 0 || step.tensors[id].bytes < instant.bytes / kNegligibleShare;
    });
  }
  Sort(alive, std::greater(), weight);

  instant.listed = static_cast<uint32_t>(alive.size());
  instant.skipped = std::min(request.skip, instant.listed);
  for (size_t i = instant.skipped; i < alive.size() && i - instant.skipped < request.count; ++i) {
    const StepTensor& tensor = step.tensors[alive[i]];
    const bool has_dtype = tensor.type.dtype != DType::kInvalid;
    instant.tensors.push_back({ReportOf(step.ops[tensor.producer]), tensor.slot, tensor.bytes,
                               has_dtype ? NameOf(tensor.type.dtype) : "", tensor.type.shape,
                               std::nullopt, idle_us[alive[i]]});
    if (tensor.keeper == tensor.producer) continue;
    instant.tensors.back().keeper = ReportOf(step.ops[tensor.keeper]);
  }
  return instant;
}

}  // namespace loupe
