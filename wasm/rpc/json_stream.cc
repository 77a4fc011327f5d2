#include "rpc/json_stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "rpc/json.h"

namespace loupe {
namespace {

constexpr uint64_t kLargestSafeInteger = (uint64_t{1} << 53) - 1;

}  // namespace

std::string& JsonStream::Tail() {
  if (parts_.empty() || parts_.back().index() != 0) parts_.emplace_back();
  return std::get<std::string>(parts_.back());
}

JsonStream& JsonStream::Raw(std::string_view json) {
  Tail() += json;
  return *this;
}

JsonStream& JsonStream::Text(Bytes text) {
  AppendQuoted(Tail(), text);
  return *this;
}

JsonStream& JsonStream::Base64(Bytes bytes) { return Raw("\"").Raw(ToBase64(bytes)).Raw("\""); }

JsonStream& JsonStream::Float(double value) {
  if (!std::isfinite(value)) return Text(SpellNonFinite(value));
  AppendDouble(Tail(), value);
  return *this;
}

JsonStream& JsonStream::Int(int64_t value) {
  if (value >= 0) return Count(value);
  const bool is_safe = value >= -static_cast<int64_t>(kLargestSafeInteger);
  return is_safe ? Raw(std::to_string(value)) : Text(std::to_string(value));
}

JsonStream& JsonStream::Count(uint64_t value) {
  return value <= kLargestSafeInteger ? Raw(std::to_string(value)) : Text(std::to_string(value));
}

JsonStream& JsonStream::Key(Bytes key) {
  if (!Tail().ends_with('{')) Raw(",");
  return Text(key).Raw(":");
}

JsonStream& JsonStream::Later(uint64_t count, ItemWriter write) {
  parts_.emplace_back(List{std::move(write), count});
  return *this;
}

std::optional<std::string> JsonStream::Drain(size_t bytes) {
  while (!parts_.empty() && drained_.size() < bytes) {
    if (const auto* text = std::get_if<std::string>(&parts_.front())) {
      drained_ += *text;
      parts_.pop_front();
    } else if (!AdvanceList()) {
      return std::nullopt;
    }
  }
  return std::exchange(drained_, {});
}

// Puts the next item of the list at the front ahead of that list.
bool JsonStream::AdvanceList() {
  List& list = std::get<List>(parts_.front());
  if (list.next == list.count) {
    parts_.pop_front();
    return true;
  }
  JsonStream item;
  if (!list.write(item, list.next)) return false;
  ++list.next;
  if (item.parts_.empty()) return true;
  if (std::exchange(list.needs_comma, true)) drained_ += ',';
  parts_.insert(parts_.begin(), std::make_move_iterator(item.parts_.begin()),
                std::make_move_iterator(item.parts_.end()));
  return true;
}

}  // namespace loupe
