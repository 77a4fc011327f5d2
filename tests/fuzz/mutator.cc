#include "mutator.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <random>

#include "fields.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace loupe::fuzz {
namespace {

constexpr int kDeepest = 16;
constexpr std::array kEdgeBits = {0, 1, 2, 3, 7, 8, 12, 16, 28, 30, 31, 32, 33, 48, 53, 62, 63};
constexpr std::array<double, 12> kEdgeNumbers = {
    0, -0.0, -1, 0.5, NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, 0x1p32, 0x1p63};

// Names often parse as messages by accident.
std::optional<Fields> Inner(const Field& field) {
  const auto is_text = [](char c) { return c >= ' ' && c <= '~'; };
  if (field.type != WireType::kBytes || std::ranges::all_of(field.bytes, is_text)) return {};
  return ParseFields(field.bytes);
}

class Mutator {
 public:
  explicit Mutator(uint32_t seed) : random_(seed) {}

  size_t Below(size_t bound) { return random_() % bound; }

  void Change(Fields& fields, int depth) {
    if (fields.empty() || Below(40) == 0) {
      fields.push_back({static_cast<uint32_t>(1 + Below(12)),
                        Below(2) == 0 ? WireType::kVarint : WireType::kBytes, Integer()});
      return;
    }
    const auto at = fields.begin() + static_cast<ptrdiff_t>(Below(fields.size()));
    const Field& other = fields[Below(fields.size())];
    if (donor_.empty() || Below(3) == 0) donor_ = LeafOf(other);
    switch (Below(40)) {
      case 0:
      case 1:
        return void(fields.erase(at));
      case 2:
      case 3:
        return void(fields.insert(at, Below(4) == 0 ? 1 + Below(40) : 1, Field(other)));
      case 4:
        return void(at->number = static_cast<uint32_t>(1 + Below(18)));
      default:
        break;
    }
    if (at->type == WireType::kVarint) return void(at->value = Integer());
    if (at->type != WireType::kBytes) return Overwrite(at->bytes);
    std::optional<Fields> inner = Inner(*at);
    if (!inner || depth == kDeepest || Below(30) == 0) return ChangeLeaf(at->bytes);
    Change(*inner, depth + 1);
    at->bytes = Joined(*inner);
  }

 private:
  uint64_t Integer() {
    if (Below(2) == 0) return Below(Below(2) == 0 ? 5 : 26);
    const uint64_t edge = (uint64_t{1} << kEdgeBits[Below(kEdgeBits.size())]) + Below(3) - 1;
    return Below(4) == 0 ? -edge : edge;
  }

  // A name from elsewhere in the input makes a cycle or a repeat.
  std::string LeafOf(Field field) {
    for (int depth = 0; depth < kDeepest; ++depth) {
      const std::optional<Fields> inner = Inner(field);
      if (!inner || inner->empty()) break;
      field = (*inner)[Below(2) == 0 ? 0 : Below(inner->size())];
    }
    return field.bytes;
  }

  void Overwrite(std::string& bytes) {
    const double number = kEdgeNumbers[Below(kEdgeNumbers.size())];
    const bool is_wide = bytes.size() % 8 == 0 && Below(3) > 0;
    std::string value;
    if (Below(2) == 0) {
      AppendRaw(value, Integer());
    } else if (is_wide) {
      AppendRaw(value, number);
    } else {
      AppendRaw(value, static_cast<float>(std::isinf(number) || std::isnan(number)
                                              ? number
                                              : std::clamp<double>(number, -FLT_MAX, FLT_MAX)));
    }
    const size_t width = is_wide ? 8 : 4;
    if (bytes.size() < width) return;
    const size_t step = bytes.size() % width == 0 ? width : 1;
    bytes.replace(Below((bytes.size() - width) / step + 1) * step, width, value, 0, width);
  }

  // Where some value of a JSON text begins, and its size.
  std::pair<size_t, size_t> ValueIn(Bytes json) {
    const size_t mark = json.find_first_of(":[", Below(json.size()));
    const size_t begin = mark == Bytes::npos ? 0 : mark + 1;
    size_t end = begin;
    for (int depth = 0; end < json.size(); ++end) {
      if (json[end] == '[' || json[end] == '{') ++depth;
      if ((json[end] == ']' || json[end] == '}') && --depth < 0) break;
      if (json[end] == ',' && depth == 0) break;
    }
    return {begin, end - begin};
  }

  void ChangeJson(std::string& json) {
    const auto [at, size] = ValueIn(json);
    const auto [from, length] = ValueIn(json);
    const std::string value = Below(4) == 0 ? std::to_string(Integer()) : json.substr(from, length);
    const bool is_added = at > 0 && json[at - 1] == '[' && Below(2) == 0;
    json.replace(at, is_added ? 0 : size, is_added ? value + "," : value);
  }

  void ChangeLeaf(std::string& bytes) {
    if (bytes.starts_with("{\"") && Below(8) > 0) return ChangeJson(bytes);
    const size_t choice = Below(8);
    if (choice < 2 && bytes.size() < 100) return void(bytes = donor_);
    if (choice < 4 && bytes.size() >= 4) return Overwrite(bytes);
    const size_t size = bytes.size();
    bytes.resize(size + 64);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  }

  std::minstd_rand random_;
  std::string donor_;
};

}  // namespace

std::string Mutated(Bytes input, uint32_t seed) {
  Mutator mutator(seed);
  Fields fields = ParseFields(input).value_or(Fields{});
  for (size_t left = 1 + mutator.Below(3); left > 0; --left) mutator.Change(fields, 0);
  return Joined(fields);
}

}  // namespace loupe::fuzz
