// Three things that follow from a type's LOUPE_FIELDS: its JSON, its parser, its TypeScript.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "api/json.h"
#include "base/reflect.h"
#include "base/text.h"

namespace loupe {

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<std::vector<T>> = true;

template <typename Struct, typename Visitor>
void ForEachField(Struct& value, Visitor visit) {
  static const std::vector<std::string_view> kNames = Split(Struct::kFieldNames, ", ");
  size_t i = 0;
  std::apply([&](auto&... fields) { (visit(kNames[i++], fields), ...); }, value.Fields());
}

template <typename T>
void Encode(const T& value, JsonOut out) {
  if constexpr (std::is_same_v<T, bool>) {
    out.Bool(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    out.Number(static_cast<double>(value));
  } else if constexpr (std::is_enum_v<T>) {
    out.Text(Split(NamesOf(value).values, ", ").at(static_cast<size_t>(value)));
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.Text(value);
  } else if constexpr (std::is_same_v<T, Float64Array>) {
    out.Binary("f64", {reinterpret_cast<const char*>(value.data()), value.size() * sizeof(double)});
  } else if constexpr (std::is_same_v<T, Uint8Array>) {
    out.Binary("u8", value.bytes);
  } else if constexpr (kIsOptional<T>) {
    if (value) Encode(*value, out);
  } else if constexpr (kIsVector<T>) {
    out.MakeArray();
    for (const auto& item : value) Encode(item, out.Append());
  } else {
    out.MakeObject();
    ForEachField(value, [&out](auto name, const auto& field) { Encode(field, out.Member(name)); });
  }
}

// What is absent keeps its default. Throws for what does not fit.
template <typename T>
void Decode(JsonIn in, T& value) {
  if (in.is_absent()) return;
  if constexpr (std::is_same_v<T, bool>) {
    value = in.Bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    const double number = in.Number();
    if (number < static_cast<double>(std::numeric_limits<T>::lowest()) ||
        number >= static_cast<double>(std::numeric_limits<T>::max()) + 1) {
      throw std::out_of_range("a number is out of range");
    }
    value = static_cast<T>(number);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = Split(NamesOf(value).values, ", ");
    const auto name = std::find(names.begin(), names.end(), in.Text());
    if (name == names.end()) throw std::out_of_range("unknown choice " + in.Text());
    value = static_cast<T>(name - names.begin());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.Text();
  } else if constexpr (kIsOptional<T>) {
    Decode(in, value.emplace());
  } else if constexpr (kIsVector<T>) {
    value.resize(in.size());
    for (size_t i = 0; i < value.size(); ++i) Decode(in.At(i), value[i]);
  } else {
    ForEachField(value, [&in](auto name, auto& field) { Decode(in.Member(name), field); });
  }
}

// The right-hand sides of TypeScript's `type NAME = ...`, by name.
using TypeDefinitions = std::map<std::string, std::string>;

// Returns how TypeScript refers to the type, and adds the definitions that it needs.
template <typename T>
std::string Describe(TypeDefinitions& definitions) {
  if constexpr (std::is_same_v<T, bool>) {
    return "boolean";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return "number";
  } else if constexpr (std::is_enum_v<T>) {
    const EnumNames names = NamesOf(T{});
    std::string& definition = definitions[std::string(names.type)] = "";
    for (const auto name : Split(names.values, ", "))
      definition.append("| \"").append(name) += "\" ";
    return std::string(names.type);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "string";
  } else if constexpr (std::is_same_v<T, Float64Array>) {
    return "Float64Array";
  } else if constexpr (std::is_same_v<T, Uint8Array>) {
    return "Uint8Array<ArrayBuffer>";
  } else if constexpr (kIsOptional<T>) {
    return "(" + Describe<typename T::value_type>(definitions) + " | null)";
  } else if constexpr (kIsVector<T>) {
    return Describe<typename T::value_type>(definitions) + "[]";
  } else {
    std::string definition = "{\n";
    const T example{};
    ForEachField(example, [&]<typename Field>(auto name, const Field& /*field*/) {
      definition.append("  ").append(name).append(": ").append(Describe<Field>(definitions)) +=
          ";\n";
    });
    definitions[std::string(T::kTypeName)] = definition + "}";
    return std::string(T::kTypeName);
  }
}

}  // namespace loupe
