#include "rpc/codec.h"

#include <algorithm>
#include <cfloat>
#include <stdexcept>

#include "base/text.h"

namespace loupe {
namespace {

using Kind = TypeLayout::Kind;

// Calls `visit(name, position)` for each field or value.
template <typename Visitor>
void ForEachMember(const TypeLayout& type, Visitor visit) {
  std::string_view rest = type.member_names;
  for (size_t i = 0; !rest.empty(); ++i) {
    const size_t end = std::min(rest.find(','), rest.size());
    visit(rest.substr(0, end), i);
    rest.remove_prefix(std::min(end + 2, rest.size()));
  }
}

std::array<const void*, kMostFields> FieldsOf(const TypeLayout& type, const void* value) {
  std::array<const void*, kMostFields> fields{};
  type.locate_fields(value, fields.data());
  return fields;
}

}  // namespace

void Encode(const TypeLayout& type, const void* value, JsonOut out) {
  switch (type.kind) {
    case Kind::kBool:
      return out.Raw(*static_cast<const bool*>(value) ? "true" : "false");
    case Kind::kNumber:
      return out.Number(type.get(value));
    case Kind::kEnum:
      return out.Text(Split(type.member_names, ", ").at(static_cast<size_t>(type.get(value))));
    case Kind::kText:
      return out.Text(*static_cast<const std::string*>(value));
    case Kind::kDoubles: {
      const auto& numbers = *static_cast<const Float64Array*>(value);
      return out.Binary(
          "f64", {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
    }
    case Kind::kBytes:
      return out.Binary("u8", static_cast<const Uint8Array*>(value)->bytes);
    case Kind::kOptional:
      if (type.size(value) == 0) return out.Raw("null");
      return Encode(*type.parts[0], type.items(value), out);
    case Kind::kVector: {
      out.Raw("[");
      const auto* items = static_cast<const char*>(type.items(value));
      for (size_t i = 0, size = type.size(value); i < size; ++i) {
        Encode(*type.parts[0], items + i * type.item_bytes, out.Item());
      }
      return out.Raw("]");
    }
    case Kind::kStruct: {
      out.Raw("{");
      const auto fields = FieldsOf(type, value);
      ForEachMember(type, [&](std::string_view name, size_t i) {
        Encode(*type.parts[i], fields[i], out.Member(name));
      });
      return out.Raw("}");
    }
  }
}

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
      const auto fields = FieldsOf(type, value);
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
      ForEachMember(type, [&](std::string_view name, size_t /*position*/) {
        definition.append("| \"").append(name) += "\" ";
      });
      break;
    case Kind::kStruct:
      definition = "{\n";
      ForEachMember(type, [&](std::string_view name, size_t i) {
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
