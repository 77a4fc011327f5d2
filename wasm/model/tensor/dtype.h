// The types of tensors' elements.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace loupe {

// The numbers are those of TensorFlow's DataType. Only those that code refers to are named, and a
// file may hold any other.
enum class DType : int32_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kUint32 = 22,
  kUint64 = 23,
  kFloat8E5m2 = 24,
  kFloat8E4m3fn = 25,
};

enum class DTypeKind : uint8_t { kOpaque, kFloat, kSigned, kUnsigned, kBool, kComplex, kString };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind = DTypeKind::kOpaque;
  uint8_t bytes = 0;  // Per element; 0 for strings and for types without plain values.

  // Converts `out.size()` elements to doubles: exactly, except for integers beyond 2^53. Null
  // unless the dtype is real, which means a float, an integer or bool.
  void (*widen)(const char* elements, std::span<double> out) = nullptr;

  bool is_real() const { return widen != nullptr; }
};

// Unknown numbers give an opaque type with no name.
const DTypeInfo& InfoOf(DType dtype);

// Turns whole elements of a dtype of fixed width from one byte order into the other.
void SwapByteOrder(DType dtype, std::span<char> elements);

// "float32", or "dtype 41" for an unknown number.
std::string NameOf(DType dtype);

}  // namespace loupe
