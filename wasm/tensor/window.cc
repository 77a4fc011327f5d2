#include "tensor/window.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace loupe {
namespace {

constexpr uint32_t kLongestSide = 2048;
constexpr size_t kLongestCellText = 2000;

// Calls `visit(position, numbers)` block by block over [first, end) until it returns false.
template <typename Visitor>
void VisitSlice(const Tensor& tensor, const Slice& slice, uint64_t first, uint64_t end,
                Visitor visit) {
  std::array<double, 2048> buffer;
  for (; first < end; first += buffer.size()) {
    const std::span numbers(buffer.data(),
                            static_cast<size_t>(std::min<uint64_t>(end - first, buffer.size())));
    slice.Widen(tensor, first, numbers);
    if (!visit(first, numbers)) return;
  }
}

// The fewest digits that read back as the same number at its own precision.
std::string SpellFloat(double number, bool is_double) {
  if (std::isnan(number)) return "nan";
  std::array<char, 32> text{};
  for (int digits = is_double ? 15 : 6; digits <= 17; ++digits) {
    std::snprintf(text.data(), text.size(), "%.*g", digits, number);
    const double read = std::strtod(text.data(), nullptr);
    if (is_double ? read == number : static_cast<float>(read) == number) break;
  }
  return text.data();
}

// The start of a string that is too long for a cell, cut between characters.
std::string Abridged(Bytes text) {
  constexpr size_t kMostContinuationBytes = 3;
  size_t size = kLongestCellText;
  while (size > kLongestCellText - kMostContinuationBytes && (text[size] & 0xC0) == 0x80) --size;
  return ToUtf8(text.substr(0, size)) + "…";
}

template <typename Part>
std::string SpellComplex(const char* at) {
  const auto spell = [](double part) { return SpellFloat(part, sizeof(Part) == sizeof(double)); };
  const std::string imaginary = spell(Load<Part>(at + sizeof(Part)));
  return spell(Load<Part>(at)) + (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
}

}  // namespace

std::string SpellElement(const Tensor& tensor, uint64_t index) {
  const Bytes element = tensor.Element(index);
  switch (tensor.dtype()) {
    case DType::kString:
      return ToUtf8(element);
    case DType::kBool:
      return element[0] != 0 ? "True" : "False";
    case DType::kInt64:
      return std::to_string(Load<int64_t>(element.data()));
    case DType::kUint64:
      return std::to_string(Load<uint64_t>(element.data()));
    case DType::kComplex64:
      return SpellComplex<float>(element.data());
    case DType::kComplex128:
      return SpellComplex<double>(element.data());
    default:
      return SpellFloat(tensor.Number(index), tensor.info().kind != DTypeKind::kFloat ||
                                                  tensor.dtype() == DType::kFloat64);
  }
}

TensorWindow ReadWindow(const Tensor& tensor, const Slice& slice, GridBox box) {
  const auto clip = [](uint64_t first, uint32_t count, uint64_t extent) {
    const uint64_t left = extent - std::min(first, extent);
    return static_cast<uint32_t>(std::min<uint64_t>({count, left, kLongestSide}));
  };
  box.rows = clip(box.row, box.rows, slice.rows());
  box.columns = clip(box.column, box.columns, slice.columns());
  TensorWindow window{box};
  for (uint64_t row = box.row; row < box.row + box.rows; ++row) {
    for (uint64_t column = box.column; column < box.column + box.columns; ++column) {
      const uint64_t index = slice.IndexOf(row * slice.columns() + column);
      if (tensor.info().is_real()) window.numbers.push_back(tensor.Number(index));
      if (tensor.dtype() == DType::kString && tensor.Element(index).size() > kLongestCellText) {
        window.texts.push_back(Abridged(tensor.Element(index)));
      } else if (tensor.info().kind != DTypeKind::kFloat) {
        window.texts.push_back(SpellElement(tensor, index));
      }
    }
  }
  return window;
}

HeatMap DrawHeatMap(const Tensor& tensor, const Slice& slice, uint32_t most_rows,
                    uint32_t most_columns) {
  const auto fit = [](uint64_t extent, uint32_t most) {
    return static_cast<uint32_t>(std::min<uint64_t>(extent, std::clamp(most, 1U, kLongestSide)));
  };
  HeatMap map{fit(slice.rows(), most_rows), fit(slice.columns(), most_columns)};
  map.cells.resize(size_t{map.rows} * map.columns);
  uint64_t cell_end = 0;  // The position at which the current cell is left.
  double* cell = nullptr;
  VisitSlice(tensor, slice, 0, slice.size(), [&](uint64_t position, std::span<double> numbers) {
    for (const double number : numbers) {
      if (position == cell_end) {
        const uint64_t row = position / slice.columns();
        const uint64_t across = position % slice.columns() * map.columns / slice.columns();
        cell = &map.cells[row * map.rows / slice.rows() * map.columns + across];
        cell_end = row * slice.columns() + ((across + 1) * slice.columns() - 1) / map.columns + 1;
      }
      if (std::isnan(number) || std::abs(number) > std::abs(*cell)) *cell = number;
      ++position;
    }
    return true;
  });
  return map;
}

std::optional<uint64_t> FindNext(const Tensor& tensor, const Slice& slice, uint64_t from,
                                 bool nan) {
  std::optional<uint64_t> found;
  const auto search = [&](uint64_t position, std::span<double> numbers) {
    const auto hit = std::find_if(numbers.begin(), numbers.end(), [nan](double number) {
      return nan ? std::isnan(number) : std::isinf(number);
    });
    if (hit != numbers.end()) found = position + (hit - numbers.begin());
    return !found;
  };
  from = std::min(from, slice.size());
  VisitSlice(tensor, slice, from, slice.size(), search);
  if (!found) VisitSlice(tensor, slice, 0, from, search);
  return found;
}

}  // namespace loupe
