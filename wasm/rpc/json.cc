#include "rpc/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/text.h"

namespace loupe {

using nlohmann::json;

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

// Escaping all that is not ASCII keeps a file's control characters out of a terminal.
std::string Escaped(Bytes text) { return json(ToUtf8(text)).dump(-1, ' ', /*ensure_ascii=*/true); }

const char* SpellNonFinite(double value) {
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

}  // namespace loupe
