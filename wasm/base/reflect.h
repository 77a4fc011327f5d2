// Lets rpc/ turn a struct into JSON and back, and write its TypeScript type, so that the shape
// of a reply is defined once.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// Goes last in a struct, and lists the members that cross to TypeScript. WithFields(f) calls `f`
// with all of them, and Fields() is a tuple of references, for comparing. Both are templates so
// that only a file that uses them pays for compiling them.
#define LOUPE_FIELDS(Type, ...)                                 \
  static constexpr std::string_view kTypeName = #Type;          \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  template <typename Function>                                  \
  auto WithFields(Function loupe_function) const {              \
    return loupe_function(__VA_ARGS__);                         \
  }                                                             \
  template <typename Tie = ::loupe::TieFields>                  \
  auto Fields() const {                                         \
    return WithFields(Tie{});                                   \
  }

// Follows an enum whose values count from 0, and spells them in order, separated by ", ".
#define LOUPE_ENUM(Type, names) \
  constexpr ::loupe::EnumNames NamesOf(Type) { return {#Type, names}; }

namespace loupe {

struct TieFields {
  template <typename... Fields>
  auto operator()(const Fields&... fields) const {
    return std::tie(fields...);
  }
};

struct EnumNames {
  std::string_view type;
  std::string_view values;
};

// Reaches TypeScript as a Float64Array, without passing through JSON text.
struct Float64Array : std::vector<double> {
  using vector::vector;
};

// Reaches TypeScript as a Uint8Array, without passing through JSON text.
struct Uint8Array {
  std::string bytes;
};

}  // namespace loupe
