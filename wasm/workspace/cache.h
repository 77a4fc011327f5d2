// Where queries keep what they have worked out, for the next query.
#pragma once

#include <map>
#include <memory>
#include <optional>

namespace loupe {

// Has one slot for each type, so a query that wants its own declares a struct. A slot may be
// emptied or refilled between any two queries: work that spans several belongs in a Job.
class Cache {
 public:
  // The slot for T, which is empty until the caller fills it. The reference is valid until Clear().
  template <typename T>
  std::optional<T>& Slot() {
    std::shared_ptr<void>& slot = slots_[&kKeyOf<T>];
    if (!slot) slot = std::make_shared<std::optional<T>>();
    return *static_cast<std::optional<T>*>(slot.get());
  }

  void Clear() { slots_.clear(); }

 private:
  template <typename T>
  static constexpr char kKeyOf = 0;

  std::map<const char*, std::shared_ptr<void>> slots_;
};

}  // namespace loupe
