// Three things that follow from a type's LOUPE_FIELDS: its JSON, its parser, its TypeScript.
//
// A type contributes only a constant table, which one set of functions walks. Templates that did
// the work themselves would be compiled, and downloaded, once for each of hundreds of types.
#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/reflect.h"
#include "rpc/json.h"

namespace loupe {

constexpr size_t kMostFields = 40;

// Describes a C++ type at run time. kLayout<T> is the one for T.
struct TypeLayout {
  enum class Kind { kBool, kNumber, kEnum, kText, kDoubles, kBytes, kOptional, kVector, kStruct };
  Kind kind = Kind::kBool;
  std::string_view name;                     // Of an enum or a struct.
  std::string_view member_names;             // Its values or fields, separated by ", ".
  std::span<const TypeLayout* const> parts;  // The types of the fields, or of the items.

  // For numbers and enums. Both limits are included; a double has none.
  double lowest = 0;
  double highest = 0;
  double (*get)(const void*) = nullptr;
  void (*set)(void*, double) = nullptr;

  // For vectors, and for optionals as vectors of at most one item.
  size_t item_bytes = 0;
  size_t (*size)(const void*) = nullptr;
  const void* (*items)(const void*) = nullptr;
  void* (*resize)(void*, size_t) = nullptr;  // Returns the items. Null unless it is decoded.

  void (*locate_fields)(const void*, const void** fields) = nullptr;

  // Calls `visit(name, position)` for each field or value.
  template <typename Visitor>
  void ForEachMember(Visitor visit) const {
    for (size_t i = 0, begin = 0, end = 0; begin < member_names.size(); ++i, begin = end + 2) {
      for (end = begin; end < member_names.size() && member_names[end] != ',';) ++end;
      visit(member_names.substr(begin, end - begin), i);
    }
  }

  std::array<const void*, kMostFields> FieldsOf(const void* value) const {
    std::array<const void*, kMostFields> fields{};
    locate_fields(value, fields.data());
    return fields;
  }
};

void Encode(const TypeLayout& type, const void* value, JsonOut out);

// A member that `in` lacks keeps the value that it has. Throws for a value of the wrong type or out
// of range, and for an unknown key.
void Decode(const TypeLayout& type, JsonIn in, void* value);

// The right-hand sides of TypeScript's `type NAME = ...`, by name.
using TypeDefinitions = std::map<std::string, std::string>;

// Returns how TypeScript refers to the type, and adds the definitions that it needs.
std::string Describe(const TypeLayout& type, TypeDefinitions& definitions);

// A layout for kEncoded cannot decode. It leaves that code out of the module.
enum class Use { kEncoded, kDecoded };

template <typename T, Use kUse>
constexpr TypeLayout MakeLayout();

template <typename T, Use kUse = Use::kEncoded>
inline constexpr TypeLayout kLayout = MakeLayout<T, kUse>();

template <typename... Types>
struct TypeList {};

template <typename List, Use kUse>
inline constexpr auto kParts = nullptr;
template <typename... Parts, Use kUse>
inline constexpr std::array<const TypeLayout*, sizeof...(Parts)> kParts<TypeList<Parts...>, kUse> =
    {&kLayout<Parts, kUse>...};

// For WithFields(). Writes the address of each field to `out`, and gives their types.
struct LocateFields {
  const void** out;

  template <typename... Fields>
  TypeList<Fields...> operator()(const Fields&... fields) {
    static_assert(sizeof...(Fields) <= kMostFields);
    ((*out++ = &fields), ...);
    return {};
  }
};

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<std::vector<T>> = true;

template <typename T, Use kUse>
constexpr TypeLayout MakeLayout() {
  using Kind = TypeLayout::Kind;
  TypeLayout type;
  if constexpr (std::is_same_v<T, bool>) {
    type.kind = Kind::kBool;
  } else if constexpr (std::is_arithmetic_v<T>) {
    type.kind = Kind::kNumber;
    type.lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    // The largest 64-bit integers would round up, to a double that does not fit.
    constexpr T kRounding = std::is_integral_v<T> && sizeof(T) == 8 ? T(2047) : T(0);
    type.highest = static_cast<double>(std::numeric_limits<T>::max() - kRounding);
    type.get = [](const void* at) { return static_cast<double>(*static_cast<const T*>(at)); };
    type.set = [](void* at, double value) { *static_cast<T*>(at) = static_cast<T>(value); };
  } else if constexpr (std::is_enum_v<T>) {
    type.kind = Kind::kEnum;
    type.name = NamesOf(T{}).type;
    type.member_names = NamesOf(T{}).values;
    type.get = [](const void* at) { return static_cast<double>(*static_cast<const T*>(at)); };
    type.set = [](void* at, double i) { *static_cast<T*>(at) = T(static_cast<int>(i)); };
  } else if constexpr (std::is_same_v<T, std::string>) {
    type.kind = Kind::kText;
  } else if constexpr (std::is_same_v<T, Float64Array>) {
    type.kind = Kind::kDoubles;
  } else if constexpr (std::is_same_v<T, Uint8Array>) {
    type.kind = Kind::kBytes;
  } else if constexpr (kIsOptional<T>) {
    type.kind = Kind::kOptional;
    type.parts = kParts<TypeList<typename T::value_type>, kUse>;
    type.size = [](const void* at) -> size_t { return static_cast<const T*>(at)->has_value(); };
    type.items = [](const void* at) -> const void* { return &**static_cast<const T*>(at); };
    if constexpr (kUse == Use::kDecoded) {
      type.resize = [](void* at, size_t) -> void* { return &static_cast<T*>(at)->emplace(); };
    }
  } else if constexpr (kIsVector<T>) {
    type.kind = Kind::kVector;
    type.parts = kParts<TypeList<typename T::value_type>, kUse>;
    type.item_bytes = sizeof(typename T::value_type);
    type.size = [](const void* at) { return static_cast<const T*>(at)->size(); };
    type.items = [](const void* at) -> const void* { return static_cast<const T*>(at)->data(); };
    if constexpr (kUse == Use::kDecoded) {
      type.resize = [](void* at, size_t size) -> void* {
        return (*static_cast<T*>(at) = T(size)).data();
      };
    }
  } else {
    type.kind = Kind::kStruct;
    type.name = T::kTypeName;
    type.member_names = T::kFieldNames;
    type.parts = kParts<decltype(std::declval<const T&>().WithFields(LocateFields{})), kUse>;
    type.locate_fields = [](const void* at, const void** out) {
      static_cast<const T*>(at)->WithFields(LocateFields{out});
    };
  }
  return type;
}

template <typename T>
void Encode(const T& value, JsonOut out) {
  Encode(kLayout<T>, &value, out);
}

template <typename T>
void Decode(JsonIn in, T& value) {
  Decode(kLayout<T, Use::kDecoded>, in, &value);
}

}  // namespace loupe
