// Helpers for text. Names from files are arbitrary bytes, and need not be valid UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace loupe {

// Returns valid UTF-8, with each invalid byte spelled as \xNN so that distinct names stay distinct.
std::string ToUtf8(Bytes bytes);
bool IsUtf8(Bytes bytes);
size_t CountCodePoints(std::string_view utf8);

// Standard base64, with padding.
std::string ToBase64(Bytes bytes);

// A name from a file in quotes, for a message. A very long one is cut short.
std::string Quoted(Bytes name);

// 40960 becomes "40,960".
std::string WithCommas(uint64_t number);

// "1 byte", "2 bytes".
std::string Counted(uint64_t count, std::string_view noun);

// Splits at every `separator`, and keeps empty parts. The parts are views into `text`.
std::vector<std::string_view> Split(std::string_view text, std::string_view separator);

// A key for natural sort order. Compared as bytes, the keys put "layer_2" before "layer_10", and
// the separator before any other character, so "a/z" comes before "a_b". It is for the keys within
// a file, where a dot parts whole numbers. The names of units are put in order by
// web/engine/joining/natural-order.ts, since they come from several engines, and may hold
// fractions.
std::string NaturalKey(Bytes name, char separator = '/');

// Ignores the case of ASCII letters.
bool ContainsIgnoringCase(std::string_view text, std::string_view part);

}  // namespace loupe
