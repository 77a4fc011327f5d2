// Reads protobuf's text format without a schema, for small files such as `checkpoint`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

// A field with a plain value, or with fields of its own. A list gives one field per item.
struct TextField {
  std::string name;
  std::string value;  // A string's bytes with escapes undone; a number or an enum as written.
  std::vector<TextField> fields;

  // The fields of that name, in order. The pointers borrow from this object.
  std::vector<const TextField*> All(std::string_view field) const;

  // These look at the last field of that name. If there is none, they return null, "" and nullopt.
  const TextField* Find(std::string_view field) const;
  std::string Text(std::string_view field) const;
  std::optional<double> Number(std::string_view field) const;

  // This field's own value, or nullopt unless all of it is a number.
  std::optional<double> AsNumber() const;
};

// Gives the whole message as a field with no name. A problem has an offset but no path, and its
// message reads "line 3 has ...".
Result<TextField> ParseProtoText(Bytes text);

}  // namespace loupe
