#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include "base/bytes.h"
#include "base/column.h"

namespace loupe {

// Stores each distinct string once, and numbers them from 0 in order of first appearance.
// References to the strings stay valid for as long as the pool.
class StringPool {
 public:
  StringPool() = default;
  StringPool(const StringPool&) = delete;
  StringPool& operator=(const StringPool&) = delete;

  uint32_t Intern(Bytes text) {
    uint32_t id = Find(text);
    if (id == kNone) {
      id = size();
      ids_.emplace(strings_.emplace_back(text), id);
    }
    return id;
  }

  // Returns kNone for a string that was never interned.
  uint32_t Find(Bytes text) const {
    const auto found = ids_.find(text);
    return found == ids_.end() ? kNone : found->second;
  }

  const std::string& operator[](uint32_t id) const { return strings_[id]; }
  uint32_t size() const { return static_cast<uint32_t>(strings_.size()); }

 private:
  std::deque<std::string> strings_;
  std::unordered_map<Bytes, uint32_t> ids_;
};

}  // namespace loupe
