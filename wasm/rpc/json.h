// A small JSON writer, and a thin wrapper of nlohmann_json for reading. That library's header is
// too slow to compile in every file.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace loupe {

// Writes a reply, from left to right. JSON has neither NaN nor typed arrays, so web/engine/wire.ts
// revives {"$number": "NaN"} and {"$array": TYPE, "at": OFFSET, "bytes": SIZE}, which points into
// the reply's attachment.
class JsonOut {
 public:
  // Appends to both strings, which it borrows.
  JsonOut(std::string& text, std::string& attachment) : text_(text), attachment_(attachment) {}

  void Raw(std::string_view json) { text_ += json; }
  void Number(double value);
  void Text(Bytes value);
  void Binary(std::string_view type, Bytes bytes);

  // Call one of these before each value inside the brackets or braces that Raw() wrote. They add
  // the comma and the key, which must need no escaping.
  JsonOut Item();
  JsonOut Member(std::string_view key);

 private:
  std::string& text_;
  std::string& attachment_;
};

// Reads one node of a request, in the same spellings. It is a view, valid only during the call of
// `read` that received it. Asking a node for the wrong type throws, and the engine then refuses the
// request.
class JsonIn {
 public:
  JsonIn(const nlohmann::json* node, Bytes attachment) : node_(node), attachment_(attachment) {}

  // Parses `text`, and calls `read` with its root. Throws if it is not JSON.
  static void Document(std::string_view text, const std::function<void(JsonIn)>& read,
                       Bytes attachment = {});

  // As Document(), for the text of a file. Returns false, without a call, if that is not JSON.
  static bool Parse(std::string_view text, const std::function<void(JsonIn)>& read);

  // True for a missing member and for null. Check it before reading a value from a Member().
  bool is_absent() const;
  bool is_object() const;
  bool is_list() const;
  bool is_text() const;
  bool Bool() const;
  double Number() const;
  std::string Text() const;
  Bytes Binary() const;
  size_t size() const;
  JsonIn At(size_t index) const;
  JsonIn Member(std::string_view key) const;
  std::vector<std::string> Keys() const;

  // The node as JSON text, whatever its type.
  std::string Spelled() const;

 private:
  const nlohmann::json* node_;
  Bytes attachment_;
};

// The shortest text that reads back as the same double. Requires a finite one.
void AppendDouble(std::string& out, double value);

// In quotes and escaped, with invalid UTF-8 spelled as ToUtf8() does.
void AppendQuoted(std::string& out, Bytes text);

// What AppendQuoted() appends, by the slow way that any text may take.
std::string Escaped(Bytes text);

// "NaN", "Infinity" or "-Infinity".
const char* SpellNonFinite(double value);

}  // namespace loupe
