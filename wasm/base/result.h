// Errors are values. Whatever a file's content can cause is returned as a Problem. Exceptions are
// only for a request that is malformed or names nothing, and for running out of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/reflect.h"

namespace loupe {

// Trouble that a file or a request caused. `message` is for people, and leaves out the path.
struct Problem {
  std::string code;     // For programs, such as "bad_checksum".
  std::string path;     // Empty if no file is concerned, or if the caller adds it.
  uint64_t offset = 0;  // In bytes from the start of that file.
  std::string message;
  uint64_t count = 1;  // How many like it were met in the same file.
  LOUPE_FIELDS(Problem, code, path, offset, message, count)
};

inline Problem BadRequest(std::string message) {
  return {.code = "bad_request", .message = std::move(message)};
}

// A value, or the problem that prevented it. Test it as a bool first: reading the side that it does
// not hold throws.
template <typename T>
class [[nodiscard]] Result {
 public:
  using Value = T;

  Result(T value) : value_(std::move(value)) {}
  Result(Problem problem) : problem_(std::move(problem)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return value_.value(); }
  const T& operator*() const { return value_.value(); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  T&& Take() { return std::move(**this); }
  const Problem& problem() const { return problem_.value(); }

 private:
  // Exactly one is set. A std::variant for each T would be much slower to compile.
  std::optional<T> value_;
  std::optional<Problem> problem_;
};

}  // namespace loupe

// Evaluates an expression of type Result<T>. Returns its problem from the enclosing function if it
// has one, and otherwise moves its value into `target`:
//
//   ASSIGN_OR_RETURN(const SharedBytes header, file.Read(0, 8));
#define ASSIGN_OR_RETURN(target, ...) \
  LOUPE_ASSIGN_VIA(LOUPE_JOIN(result_of_line_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names and declarations.
#define LOUPE_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                \
  if (!result) return result.problem();       \
  target = result.Take()
// NOLINTEND(bugprone-macro-parentheses)
#define LOUPE_JOIN(a, b) LOUPE_JOIN_EXPANDED(a, b)
#define LOUPE_JOIN_EXPANDED(a, b) a##b
