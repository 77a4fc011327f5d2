#include "formats/config/python_objects.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace loupe {
namespace {

using Kind = Setting::Kind;

Setting PathOf(const Setting& parts, char separator) {
  std::string path;
  for (const Setting& part : parts.items) {
    if (!path.empty() && path.back() != separator) path += separator;
    path += part.Spelled();
  }
  return Setting::OfText(path.empty() ? "." : path);
}

Setting MappingOfPairs(Setting pairs) {
  Setting mapping{Kind::kMapping};
  for (Setting& pair : pairs.items) {
    if (pair.items.size() != 2) continue;
    mapping.items.emplace_back(std::move(pair.items[1])).key = pair.items[0].Spelled();
  }
  return mapping;
}

// A sweep over np.logspace() leaves its values so: a dtype, and the bytes in base64.
std::optional<Setting> NumpyScalar(Bytes dtype, Bytes base64) {
  constexpr Bytes kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char c : base64) {
    if (kDigits.find(c) == Bytes::npos) continue;
    bits = (bits << 6) | static_cast<uint32_t>(kDigits.find(c));
    if ((count += 6) >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  const auto is = [&](char type, size_t size) {
    return bytes.size() == size &&
           dtype.starts_with(std::string("numpy.dtype(") + type + std::to_string(size));
  };
  if (is('f', 8)) return Setting::OfNumber(Load<double>(bytes.data()));
  if (is('f', 4)) return Setting::OfNumber(Load<float>(bytes.data()));
  if (is('i', 8)) return Setting::OfInteger(std::to_string(Load<int64_t>(bytes.data())));
  if (is('i', 4)) return Setting::OfNumber(Load<int32_t>(bytes.data()));
  if (is('b', 1)) return Setting::OfBool(bytes[0] != 0);
  return std::nullopt;
}

Setting FromCall(Bytes name, Setting arguments) {
  constexpr size_t kLongestArguments = 200;
  std::vector<Setting>& items = arguments.items;
  if (name.starts_with("pathlib.")) {
    return PathOf(arguments, name.ends_with("WindowsPath") ? '\\' : '/');
  }
  if (name == "collections.OrderedDict") {
    return MappingOfPairs(items.empty() ? Setting{} : std::move(items[0]));
  }
  if (name.ends_with("multiarray.scalar") && items.size() == 2) {
    if (std::optional<Setting> number = NumpyScalar(items[0].text, items[1].text)) return *number;
  }
  arguments.kind = Kind::kList;
  const std::string list = arguments.Spelled();
  const std::string inner =
      list.size() > kLongestArguments ? "..." : list.substr(1, list.size() - 2);
  return Setting::OfText(std::string(name) + "(" + inner + ")");
}

Setting FromAttributes(Bytes name, Setting attributes) {
  if (name.starts_with("omegaconf.")) {
    for (const Bytes member : {"_content", "_val"}) {
      if (Setting* value = attributes.Find(member)) return std::move(*value);
    }
    return {};
  }
  if (name.ends_with("Namespace")) return attributes;
  std::erase_if(attributes.items, [](const Setting& item) { return item.key.starts_with('_'); });
  if (attributes.items.empty()) return Setting::OfText(name);
  attributes.text = name;
  return attributes;
}

}  // namespace

Setting FromPythonObject(Bytes tag, Setting node) {
  const size_t colon = tag.find(':');
  if (colon == Bytes::npos) return node;  // A tuple, for one.
  const Bytes name = tag.substr(colon + 1);
  if (node.kind == Kind::kList) return FromCall(name, std::move(node));
  if (node.kind != Kind::kMapping) return Setting::OfText(name);
  if (tag.starts_with("object:")) return FromAttributes(name, std::move(node));

  // The members are the results of __reduce__().
  for (const Bytes member : {"dictitems", "listitems"}) {
    if (Setting* items = node.Find(member)) return std::move(*items);
  }
  Setting* state = node.Find("state");
  if (state != nullptr && state->kind == Kind::kMapping) {
    return FromAttributes(name, std::move(*state));
  }
  Setting* arguments = node.Find("args");
  return FromCall(name, arguments != nullptr ? std::move(*arguments) : Setting{});
}

}  // namespace loupe
