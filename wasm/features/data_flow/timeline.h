#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "features/data_flow/wiring.h"
#include "model/dump/dump.h"

namespace loupe {

// One run of a function from eager code, or of a session.
struct Call {
  uint32_t execution = kNone;  // kNone if only its traces are on record.
  uint32_t graph = kNone;
  Rows moments;  // Those of its traces, which are consecutive, and of any input pipeline meanwhile.
  bool is_traced = false;  // Some of them are its own.
};

// Puts a dump's traces in order of time, and groups them by call and by tensor. The files do
// neither: traces carry no call number, and those of several hosts are read host after host. A
// "moment" is a trace's position in order of time.
//
// Borrows `dump`, and must be rebuilt once that has more records. The spans that it returns are
// valid for as long as the timeline.
class Timeline {
 public:
  Timeline(const Dump& dump, const Wiring& wiring);

  uint32_t TraceAt(uint32_t moment) const { return traces_.empty() ? moment : traces_[moment]; }
  uint32_t MomentOf(uint32_t trace) const { return moments_.empty() ? trace : moments_[trace]; }

  const std::vector<Call>& calls() const { return calls_; }

  // These return an index into calls().
  uint32_t CallOfTrace(uint32_t trace) const;
  uint32_t CallOfExecution(uint32_t execution) const;  // kNone for a plain op.

  // The moments at which the tensor was traced, in increasing order. Empty if it never was.
  std::span<const uint32_t> MomentsOf(Port tensor) const;
  std::span<const uint32_t> MomentsOf(Port tensor, Rows within) const;
  Port PortOf(uint32_t trace) const;

  // The moments of the traces that hold a NaN or an infinity.
  std::span<const uint32_t> BadMoments(Rows within) const;

  enum class Side { kBefore, kAfter };

  // The trace of `tensor` that belongs to the same run of the graph as `trace` does, given that
  // it feeds that one (kBefore) or is fed by it (kAfter). kNone if it is not on record. An edge
  // that closes a cycle joins one iteration to the next.
  uint32_t Partner(uint32_t trace, Port tensor, Side side) const;

 private:
  void OrderByTime();
  void IndexTensors();
  void IndexMoments(Rows moments);
  void FindLoops(const Wiring& wiring);
  void FindCalls();
  void AddCalls(Call last);
  uint32_t GraphCalledBy(uint32_t execution, Rows moments) const;
  uint32_t Untangled(std::span<const uint32_t> own, size_t own_run,
                     std::span<const uint32_t> others, size_t other_run) const;
  bool ClosesCycle(uint32_t producer, uint32_t consumer) const;

  const Dump& dump_;
  std::vector<uint32_t> traces_;   // By moment. Empty when that is file order.
  std::vector<uint32_t> moments_;  // Its inverse.
  std::vector<uint32_t> bad_moments_;
  std::vector<uint32_t> creation_order_;  // By op.
  std::map<Port, uint32_t> tensors_;
  std::vector<uint32_t> tensor_of_site_;
  std::vector<std::vector<uint32_t>> moments_by_tensor_;
  std::vector<Call> calls_;  // Their moments are consecutive and cover all traces.
  std::vector<std::pair<uint32_t, uint32_t>> calls_by_execution_;
  std::vector<bool> is_pipeline_;       // By graph.
  std::vector<bool> may_repeat_;        // By op: whether it can run several times in one call.
  std::vector<uint32_t> last_seen_in_;  // By tensor; scratch space of AddCalls().
};

}  // namespace loupe
