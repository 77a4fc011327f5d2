#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "features/summaries/distributions.h"

namespace loupe {

// Keeps the distributions of the histogram series that were drawn last, within a memory budget. The
// least recently used are evicted.
class DistributionCache {
 public:
  // Returns the entry of a series, which is empty at first and is for the caller to fill. `points`
  // is the present size of the series. The reference is valid until the next call.
  DistributionSeries& Use(uint32_t unit, uint32_t address, uint32_t series, uint32_t points) {
    Entry& entry = entries_[{unit, address, series}];
    entry.last_use = ++uses_;
    entry.points = points;
    Trim();
    return entry.distributions;
  }

 private:
  static constexpr uint64_t kBudgetBytes = uint64_t{384} << 20;
  static constexpr uint64_t kUsesUntilAbandoned = 1000;

  struct Entry {
    DistributionSeries distributions;
    uint32_t points = 0;
    uint64_t last_use = 0;
  };

  // Entries that are still being filled are spared, or several could evict each other for ever.
  void Trim() {
    for (;;) {
      uint64_t held_bytes = 0;
      auto oldest = entries_.end();
      for (auto at = entries_.begin(); at != entries_.end(); ++at) {
        const Entry& entry = at->second;
        held_bytes += entry.distributions.size_bytes();
        const uint64_t age = uses_ - entry.last_use;
        const bool is_filling =
            entry.distributions.size() < entry.points && age < kUsesUntilAbandoned;
        if (age == 0 || is_filling) continue;
        if (oldest == entries_.end() || entry.last_use < oldest->second.last_use) oldest = at;
      }
      if (held_bytes <= kBudgetBytes || oldest == entries_.end()) return;
      entries_.erase(oldest);
    }
  }

  std::map<std::array<uint32_t, 3>, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace loupe
