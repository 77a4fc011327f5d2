// A pickle as data. It is a program for a stack machine, whose steps build values and call what
// they name. Here a global is only a name, and a call only keeps what it was given: nothing is run.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe::pytorch {

constexpr size_t kMaxPickleBytes = 512 << 20;
constexpr size_t kMaxPickleSteps = 10'000'000;
constexpr size_t kMaxGlobals = 10'000;
constexpr size_t kMaxGlobalBytes = 500;

enum class ValueKind : uint8_t {
  kNone,
  kBool,
  kInteger,
  kLongInteger,  // Beyond 64 bits. `text` is its two's complement.
  kFloat,
  kText,
  kOldString,  // Python 2's, which is text or bytes as its use tells.
  kBytes,
  kGlobal,
  kTuple,
  kList,
  kDict,
  kSet,
  kCall,
  kPersistent,  // Something outside the pickle. `arguments` is its id.
};

struct Parts;

// Values may be shared, and may contain themselves.
struct Pickled {
  ValueKind kind = ValueKind::kNone;
  union {
    int64_t integer = 0;
    double real;
  };
  Bytes text;              // Of a global, as Python 3 and NumPy 2 spell it: "builtins.set".
  Parts* parts = nullptr;  // Null exactly for the kinds before kTuple.

  bool is_text() const { return kind == ValueKind::kText || kind == ValueKind::kOldString; }
  bool is_sequence() const { return kind == ValueKind::kTuple || kind == ValueKind::kList; }

  // These give None, or nothing, where the value has no such part.
  const Pickled& operator[](size_t position) const;  // Of a tuple or a list.
  const Pickled& operator[](Bytes key) const;        // Of a dict, or an object that is used as one.
  size_t size() const;
  const Pickled& arguments() const;
  const Pickled& state() const;
  Bytes name() const { return kind == ValueKind::kGlobal ? text : ""; }
  Bytes callee() const;
};

struct Parts {
  const Pickled* callee = nullptr;
  const Pickled* arguments = nullptr;
  const Pickled* state = nullptr;
  std::vector<const Pickled*> items;
  std::vector<std::pair<const Pickled*, const Pickled*>> pairs;
};

class Pickle {
 public:
  // Reads the pickle at the start of `bytes`, which it borrows. The problem has no path. Its code
  // is "truncated" if the bytes end first, and its offset is within them. Up to `free_recalls`
  // steps that only refer to an earlier value, and so take little memory, do not count as steps.
  static Result<Pickle> Read(Bytes bytes, size_t free_recalls = 0);

  Pickle(Pickle&&) = default;
  Pickle(const Pickle&) = delete;

  const Pickled& root() const { return *root_; }
  size_t size() const { return size_; }  // In bytes.
  const std::set<std::string>& globals() const { return globals_; }
  const std::vector<const Pickled*>& persistent_ids() const { return persistent_ids_; }

 private:
  friend class PickleMachine;
  Pickle() = default;

  std::deque<Pickled> values_;
  std::deque<Parts> parts_;
  std::set<std::string> globals_;
  std::vector<const Pickled*> persistent_ids_;
  const Pickled* root_ = nullptr;
  size_t size_ = 0;
};

}  // namespace loupe::pytorch
