#include "features/tensors/window.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"
#include "io/file.h"

namespace loupe {
namespace {

constexpr uint32_t kLongestSide = 2048;
constexpr size_t kLongestCellText = 2000;

// Calls `visit(index, numbers)` over a tensor, a little at a time, until it returns false.
template <typename Visitor>
void VisitWidened(const Tensor& tensor, Visitor visit) {
  std::array<double, 2048> buffer;
  for (uint64_t first = 0; first < tensor.size(); first += buffer.size()) {
    const std::span numbers(buffer.data(), static_cast<size_t>(std::min<uint64_t>(
                                               tensor.size() - first, buffer.size())));
    tensor.Widen(first, numbers);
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

void AppendCells(const Tensor& cells, TensorWindow& window) {
  for (uint64_t i = 0; i < cells.size(); ++i) {
    if (cells.info().is_real()) window.numbers.push_back(cells.Number(i));
    if (cells.dtype() == DType::kString && cells.Element(i).size() > kLongestCellText) {
      window.texts.push_back(Abridged(cells.Element(i)));
    } else if (cells.info().kind != DTypeKind::kFloat) {
      window.texts.push_back(SpellElement(cells, i));
    }
  }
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

Result<TensorWindow> ReadWindow(const TensorSource& source, const Slice& slice, GridBox box) {
  const auto clip = [](uint64_t first, uint32_t count, uint64_t extent) {
    const uint64_t left = extent - std::min(first, extent);
    return static_cast<uint32_t>(std::min<uint64_t>({count, left, kLongestSide}));
  };
  box.rows = clip(box.row, box.rows, slice.rows());
  box.columns = clip(box.column, box.columns, slice.columns());
  TensorWindow window{box};
  // Whole rows follow each other, and so can be read as one.
  const bool is_one_line = box.columns == slice.columns();
  const uint64_t line = is_one_line ? uint64_t{box.rows} * box.columns : box.columns;
  bool is_pending = false;
  for (uint64_t row = box.row; row < box.row + (is_one_line ? 1 : box.rows); ++row) {
    for (uint64_t done = 0; done < line;) {
      const Result<Tensor> cells =
          Gather(source, slice, row * slice.columns() + box.column + done, line - done);
      if (!cells && !IsPending(cells.problem())) return cells.problem();
      is_pending |= !cells;
      if (!cells) break;
      AppendCells(*cells, window);
      done += cells->size();
    }
  }
  if (is_pending) return Pending();
  return window;
}

HeatMap BlankHeatMap(const Slice& slice, uint32_t most_rows, uint32_t most_columns) {
  const auto fit = [](uint64_t extent, uint32_t most) {
    return static_cast<uint32_t>(std::min<uint64_t>(extent, std::clamp(most, 1U, kLongestSide)));
  };
  HeatMap map{fit(slice.rows(), most_rows), fit(slice.columns(), most_columns)};
  map.cells.resize(size_t{map.rows} * map.columns);
  return map;
}

std::optional<Problem> DrawMore(const TensorSource& source, const Slice& slice, HeatMap& map) {
  if (map.drawn >= slice.size()) return std::nullopt;
  ASSIGN_OR_RETURN(const Tensor block, Gather(source, slice, map.drawn, UINT64_MAX));
  uint64_t position = map.drawn;
  uint64_t cell_end = position;  // The position at which the current cell is left.
  double* cell = nullptr;
  VisitWidened(block, [&](uint64_t /*index*/, std::span<double> numbers) {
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
  map.drawn = position;
  return std::nullopt;
}

Result<SearchStep> FindNext(const TensorSource& source, const Slice& slice, uint64_t from,
                            uint64_t searched, bool nan) {
  if (searched >= slice.size()) return SearchStep{std::nullopt, slice.size()};
  const uint64_t first = (std::min(from, slice.size()) + searched) % slice.size();
  ASSIGN_OR_RETURN(const Tensor block, Gather(source, slice, first, slice.size() - searched));
  SearchStep step{std::nullopt, searched + block.size()};
  VisitWidened(block, [&](uint64_t index, std::span<double> numbers) {
    const auto hit = std::find_if(numbers.begin(), numbers.end(), [nan](double number) {
      return nan ? std::isnan(number) : std::isinf(number);
    });
    if (hit != numbers.end()) step.found = first + index + (hit - numbers.begin());
    return !step.found;
  });
  return step;
}

}  // namespace loupe
