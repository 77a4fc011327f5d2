#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "base/reflect.h"

namespace loupe {

// Trouble that a file or a request caused. `message` is for people, and leaves out the path.
struct Problem {
  std::string code;
  std::string path;
  uint64_t offset = 0;
  std::string message;
  uint64_t count = 1;  // How many like it were met in the same file.
  LOUPE_FIELDS(Problem, code, path, offset, message, count)
};

inline Problem BadRequest(std::string message) {
  return {.code = "bad_request", .message = std::move(message)};
}

// A value, or the reason why there is none.
template <typename T>
class [[nodiscard]] Result {
 public:
  using Value = T;

  Result(T value) : state_(std::move(value)) {}
  Result(Problem problem) : state_(std::move(problem)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<T>(state_); }
  const T& operator*() const { return std::get<T>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Problem& problem() const { return std::get<Problem>(state_); }

 private:
  std::variant<T, Problem> state_;
};

}  // namespace loupe
