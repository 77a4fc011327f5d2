#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "features/profile/roles.h"

namespace loupe {

// Joins the calls of the host to the kernels and copies that they put on a device.
class Launches {
 public:
  // Borrows the trace of `roles`.
  explicit Launches(const TraceRoles& roles);

  // The call that launched a span of a device, or kNone.
  uint32_t CallOf(uint32_t work) const {
    const std::span<const Linked> calls = Find(calls_, work);
    return calls.empty() ? kNone : calls[0].span;
  }

  struct Linked {
    uint32_t link;
    uint32_t span;
  };

  // What a call launched. That of a CUDA graph launches many kernels.
  std::span<const Linked> WorkOf(uint32_t call) const {
    return CallOf(call) == call ? Find(work_, call) : std::span<const Linked>();
  }

 private:
  std::span<const Linked> Find(const std::vector<Linked>& among, uint32_t span) const;

  const Trace& trace_;
  std::vector<Linked> calls_;  // Both are in order of their links. A link has one call.
  std::vector<Linked> work_;
};

}  // namespace loupe
