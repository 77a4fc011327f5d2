#include "rpc/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/text.h"

namespace loupe {

using nlohmann::json;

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
  Item();
  text_.append("\"").append(key).append("\":");
  return *this;
}

void JsonIn::Document(std::string_view text, const std::function<void(JsonIn)>& read,
                      Bytes attachment) {
  const json root = json::parse(text);
  read(JsonIn(&root, attachment));
}

bool JsonIn::Parse(std::string_view text, const std::function<void(JsonIn)>& read) {
  const json root = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (root.is_discarded()) return false;
  read(JsonIn(&root, {}));
  return true;
}

bool JsonIn::is_absent() const { return node_ == nullptr || node_->is_null(); }
bool JsonIn::is_object() const { return node_ != nullptr && node_->is_object(); }
bool JsonIn::is_list() const { return node_ != nullptr && node_->is_array(); }
bool JsonIn::is_text() const { return node_ != nullptr && node_->is_string(); }
bool JsonIn::Bool() const { return node_->get<bool>(); }

double JsonIn::Number() const {
  if (!node_->is_object()) return node_->get<double>();
  const std::string spelling = node_->at("$number").get<std::string>();
  if (spelling == "NaN") return NAN;
  return spelling == "Infinity" ? INFINITY : -INFINITY;
}

Bytes JsonIn::Binary() const {
  return attachment_.substr(node_->at("at").get<size_t>(), node_->at("bytes").get<size_t>());
}

std::string JsonIn::Text() const { return node_->get<std::string>(); }
size_t JsonIn::size() const { return node_->size(); }
JsonIn JsonIn::At(size_t index) const { return {&node_->at(index), attachment_}; }

std::vector<std::string> JsonIn::Keys() const {
  if (!node_->is_object())
    throw std::invalid_argument(std::string(node_->type_name()) + " is no object");
  std::vector<std::string> keys;
  for (auto member = node_->begin(); member != node_->end(); ++member) keys.push_back(member.key());
  return keys;
}

std::string JsonIn::Spelled() const { return is_absent() ? "null" : node_->dump(); }

JsonIn JsonIn::Member(std::string_view key) const {
  if (!node_->is_object())
    throw std::invalid_argument(std::string(node_->type_name()) + " is no object");
  const auto found = node_->find(std::string(key));
  return {found == node_->end() ? nullptr : &*found, attachment_};
}

void AppendDouble(std::string& out, double value) {
  const double size = std::abs(value);
  const bool is_moderate = size == 0 || (size >= 1e-4 && size < 1e15);
  const auto format = is_moderate ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> text{};
  out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format).ptr);
  if (value == 0 && std::signbit(value)) out += ".0";  // Many readers take "-0" for an integer.
}

void AppendQuoted(std::string& out, Bytes text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    out.append("\"").append(text).append("\"");
  } else {
    // Escaping all that is not ASCII keeps a file's control characters out of a terminal.
    out += json(ToUtf8(text)).dump(-1, ' ', /*ensure_ascii=*/true);
  }
}

const char* SpellNonFinite(double value) {
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

}  // namespace loupe
