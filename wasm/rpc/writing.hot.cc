// The writing half of json.h and codec.h, which runs once for each field of each reply.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "rpc/codec.h"

namespace loupe {
namespace {

// Each call of std::string::append() costs more than copying a short text does.
void AppendBetween(std::string& out, Bytes before, Bytes text, Bytes after) {
  const size_t size = out.size();
  out.append(before.size() + text.size() + after.size(), ' ');
  char* at = &out[size];
  for (const Bytes part : {before, text, after}) {
    for (const char c : part) *at++ = c;
  }
}

}  // namespace

void AppendDouble(std::string& out, double value) {
  const double size = std::abs(value);
  std::array<char, 32> text{};
  if (size >= 1 && size < 1e15 && value == std::trunc(value)) {
    out.append(
        text.data(),
        std::to_chars(text.data(), text.data() + text.size(), static_cast<int64_t>(value)).ptr -
            text.data());
    return;
  }
  const bool is_moderate = size == 0 || (size >= 1e-4 && size < 1e15);
  const auto format = is_moderate ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format).ptr -
                              text.data());
  if (value == 0 && std::signbit(value)) out += ".0";  // Many readers take "-0" for an integer.
}

void AppendQuoted(std::string& out, Bytes text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return AppendBetween(out, "\"", text, "\"");
  out += Escaped(text);
}

void JsonOut::Number(double value) {
  if (std::isfinite(value)) return AppendDouble(text_, value);
  text_.append(R"({"$number":")").append(SpellNonFinite(value)).append("\"}");
}

void JsonOut::Text(Bytes value) { AppendQuoted(text_, value); }

void JsonOut::Binary(std::string_view type, Bytes bytes) {
  attachment_.resize((attachment_.size() + 7) / 8 * 8);  // A typed array must be aligned.
  Raw("{");
  Member("$array").Text(type);
  Member("at").Number(static_cast<double>(attachment_.size()));
  Member("bytes").Number(static_cast<double>(bytes.size()));
  Raw("}");
  attachment_ += bytes;
}

JsonOut JsonOut::Item() {
  if (text_.back() != '[' && text_.back() != '{') text_ += ',';
  return *this;
}

JsonOut JsonOut::Member(std::string_view key) {
  AppendBetween(text_, text_.back() == '{' ? "\"" : ",\"", key, "\":");
  return *this;
}

void Encode(const TypeLayout& type, const void* value, JsonOut out) {
  using Kind = TypeLayout::Kind;
  switch (type.kind) {
    case Kind::kBool:
      return out.Raw(*static_cast<const bool*>(value) ? "true" : "false");
    case Kind::kNumber:
      return out.Number(type.get(value));
    case Kind::kEnum:
      return type.ForEachMember(
          [&, chosen = static_cast<size_t>(type.get(value))](std::string_view name, size_t i) {
            if (i == chosen) out.Text(name);
          });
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
      const auto fields = type.FieldsOf(value);
      type.ForEachMember([&](std::string_view name, size_t i) {
        Encode(*type.parts[i], fields[i], out.Member(name));
      });
      return out.Raw("}");
    }
  }
}

}  // namespace loupe
