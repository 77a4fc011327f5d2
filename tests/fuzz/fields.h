// Every input is a protobuf message without a schema, so that one mutator serves all targets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace loupe::fuzz {

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

struct Field {
  uint32_t number = 0;
  WireType type = WireType::kBytes;
  uint64_t value = 0;  // Of a varint.
  std::string bytes;   // Of the others.
};
using Fields = std::vector<Field>;

// Nothing unless the bytes are a whole message.
std::optional<Fields> ParseFields(Bytes message);
std::string Joined(const Fields& fields);

// The last field of that number, or nothing.
std::string PartOf(const Fields& fields, uint32_t number);

std::string Delimited(uint32_t number, Bytes bytes);
std::string Varint(uint32_t number, uint64_t value);

// With the framing and checksums of a TFRecord.
std::string Sealed(Bytes payload);

// An event that logs one tensor, and one that logs a single string.
std::string TensorEvent(Bytes plugin, Bytes tensor);
std::string TextEvent(Bytes plugin, Bytes text);

}  // namespace loupe::fuzz
