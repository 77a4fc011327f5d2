#include "fields.h"

#include "formats/tf_bundle/table_writer.h"
#include "io/crc32c.h"
#include "io/wire.h"

namespace loupe::fuzz {

std::optional<Fields> ParseFields(Bytes message) {
  constexpr uint64_t kHighestNumber = 31;
  Fields fields;
  for (WireReader in(message); in.more();) {
    const uint64_t key = in.Varint();
    if (key < 8 || key >> 3 > kHighestNumber) return std::nullopt;
    Field field{static_cast<uint32_t>(key >> 3), static_cast<WireType>(key & 7)};
    if (field.type == WireType::kVarint) {
      field.value = in.Varint();
    } else if (field.type == WireType::kBytes) {
      field.bytes = in.Delimited();
    } else if (field.type == WireType::kFixed64 || field.type == WireType::kFixed32) {
      field.bytes = in.Take(field.type == WireType::kFixed64 ? 8 : 4);
    } else {
      in.Fail();
    }
    if (!in.ok()) return std::nullopt;
    fields.push_back(std::move(field));
  }
  return fields;
}

std::string Joined(const Fields& fields) {
  std::string out;
  for (const Field& field : fields) {
    AppendVarint(out, field.number << 3 | static_cast<uint32_t>(field.type));
    if (field.type == WireType::kVarint) AppendVarint(out, field.value);
    if (field.type == WireType::kBytes) AppendVarint(out, field.bytes.size());
    out += field.bytes;
  }
  return out;
}

std::string PartOf(const Fields& fields, uint32_t number) {
  for (size_t i = fields.size(); i-- > 0;) {
    if (fields[i].number == number) return fields[i].bytes;
  }
  return "";
}

std::string Delimited(uint32_t number, Bytes bytes) {
  return Joined({{number, WireType::kBytes, 0, std::string(bytes)}});
}

std::string Varint(uint32_t number, uint64_t value) {
  return Joined({{number, WireType::kVarint, value}});
}

std::string Sealed(Bytes payload) {
  std::string record;
  AppendRaw(record, uint64_t{payload.size()});
  AppendRaw(record, MaskedCrc32c(record));
  AppendRaw(record += payload, MaskedCrc32c(payload));
  return record;
}

std::string TensorEvent(Bytes plugin, Bytes tensor) {
  const std::string metadata = Delimited(9, Delimited(1, Delimited(1, plugin)));
  return Sealed(Delimited(5, Delimited(1, Delimited(1, plugin) + metadata + Delimited(8, tensor))));
}

std::string TextEvent(Bytes plugin, Bytes text) {
  return TensorEvent(plugin, Varint(1, 7) + Delimited(8, text));
}

}  // namespace loupe::fuzz
