#include "rpc/codec.h"

#include <algorithm>
#include <cfloat>
#include <stdexcept>

#include "base/text.h"

namespace loupe {
namespace {

using Kind = TypeLayout::Kind;

}  // namespace

void Decode(const TypeLayout& type, JsonIn in, void* value) {
  if (in.is_absent()) return;
  switch (type.kind) {
    case Kind::kBool:
      *static_cast<bool*>(value) = in.Bool();
      return;
    case Kind::kNumber: {
      const double number = in.Number();
      if (type.highest != DBL_MAX && !(number >= type.lowest && number <= type.highest)) {
        throw std::out_of_range("a number is out of range");
      }
      return type.set(value, number);
    }
    case Kind::kEnum: {
      const auto names = Split(type.member_names, ", ");
      const auto name = std::find(names.begin(), names.end(), in.Text());
      if (name == names.end()) throw std::out_of_range("unknown choice " + in.Text());
      return type.set(value, static_cast<double>(name - names.begin()));
    }
    case Kind::kText:
      *static_cast<std::string*>(value) = in.Text();
      return;
    case Kind::kDoubles: {
      const Bytes bytes = in.Binary();
      auto& numbers = *static_cast<Float64Array*>(value);
      numbers.resize(bytes.size() / sizeof(double));
      std::copy_n(bytes.data(), numbers.size() * sizeof(double),
                  reinterpret_cast<char*>(numbers.data()));
      return;
    }
    case Kind::kBytes:
      static_cast<Uint8Array*>(value)->bytes = in.Binary();
      return;
    case Kind::kOptional:
      return Decode(*type.parts[0], in, type.resize(value, 1));
    case Kind::kVector: {
      const size_t size = in.size();
      auto* items = static_cast<char*>(type.resize(value, size));
      for (size_t i = 0; i < size; ++i) {
        Decode(*type.parts[0], in.At(i), items + i * type.item_bytes);
      }
      return;
    }
    case Kind::kStruct: {
      const auto fields = type.FieldsOf(value);
      const auto names = Split(type.member_names, ", ");
      for (const std::string& key : in.Keys()) {
        const size_t i = std::find(names.begin(), names.end(), key) - names.begin();
        if (i >= type.parts.size()) throw std::out_of_range("unknown key " + Quoted(key));
        Decode(*type.parts[i], in.Member(key), const_cast<void*>(fields[i]));
      }
      return;
    }
  }
}

std::string Describe(const TypeLayout& type, TypeDefinitions& definitions) {
  std::string definition;
  switch (type.kind) {
    case Kind::kBool:
      return "boolean";
    case Kind::kNumber:
      return "number";
    case Kind::kText:
      return "string";
    case Kind::kDoubles:
      return "Float64Array";
    case Kind::kBytes:
      return "Uint8Array<ArrayBuffer>";
    case Kind::kOptional:
      return "(" + Describe(*type.parts[0], definitions) + " | null)";
    case Kind::kVector:
      return Describe(*type.parts[0], definitions) + "[]";
    case Kind::kEnum:
      type.ForEachMember([&](std::string_view name, size_t /*position*/) {
        definition.append("| \"").append(name) += "\" ";
      });
      break;
    case Kind::kStruct:
      definition = "{\n";
      type.ForEachMember([&](std::string_view name, size_t i) {
        definition.append("  ").append(name).append(": ");
        definition.append(Describe(*type.parts[i], definitions)) += ";\n";
      });
      definition += "}";
  }
  const auto [entry, is_new] = definitions.try_emplace(std::string(type.name), definition);
  if (entry->second != definition) throw std::logic_error("Two types are named " + entry->first);
  return entry->first;
}

}  // namespace loupe
