// Writes protobuf's wire format by field number, so that tests do not depend on proto/ being right
// and can write what no serialiser would.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/tensor/tensor.h"
#include "testing/random.h"

namespace loupe {

class Proto {
 public:
  Proto& Int(uint32_t field, int64_t value);
  Proto& Float(uint32_t field, float value);
  Proto& Double(uint32_t field, double value);
  Proto& Text(uint32_t field, Bytes value);
  Proto& Message(uint32_t field, const Proto& value) { return Text(field, value.bytes()); }
  Proto& Packed(uint32_t field, const std::vector<int64_t>& values);

  // For a packed list of floats. Protobuf reads an empty one with a memcpy to null, at which
  // UBSan stops.
  Proto& TextUnlessEmpty(uint32_t field, Bytes value) {
    return value.empty() ? *this : Text(field, value);
  }

  // Now and then reorders the fields, repeats or drops one, or adds an unknown one.
  Proto& Scramble(Random& random);

  std::string bytes() const;

 private:
  std::string& Begin(uint32_t key);

  std::vector<std::string> fields_;
};

// The elements as they lie in memory.
template <typename T>
std::string Raw(const std::vector<T>& elements) {
  std::string bytes;
  for (const T element : elements) AppendRaw(bytes, element);
  return bytes;
}

// A TensorProto that has no values yet.
Proto TensorHead(DType dtype, const Shape& shape);

Proto FloatProto(const Shape& shape, const std::vector<float>& elements);
Proto DoubleProto(const Shape& shape, const std::vector<double>& elements);

// Requires a proto that decodes.
Tensor TensorFrom(const Proto& proto);

std::vector<double> NumbersOf(const Tensor& tensor);
std::vector<std::string> StringsOf(const Tensor& tensor);

}  // namespace loupe
