#include "features/graph/captions.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace loupe::graph {
namespace {

// These follow web/views/graph/box-shapes.tsx.
constexpr double kTitleAdvance = 7;
constexpr double kSmallAdvance = 6.1;
constexpr double kCaptionPadding = 32;
constexpr double kNarrowest = 84;
constexpr size_t kMostCaptionCharacters = 40;

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

// From U+3000 on, most characters take two cells.
double CellsOf(const std::string& text) {
  const auto is_wide = [](char byte) { return static_cast<uint8_t>(byte) >= 0xE3; };
  return static_cast<double>(CountCodePoints(text) +
                             std::count_if(text.begin(), text.end(), is_wide));
}

double Even(double width) { return 2 * std::ceil(width / 2); }

}  // namespace

double SmallTextWidth(const std::string& text) { return CellsOf(text) * kSmallAdvance; }

double Caption::width() const {
  const double text = std::max(CellsOf(title) * kTitleAdvance, SmallTextWidth(subtitle));
  return Even(std::max(text + kCaptionPadding, kNarrowest));
}

double Caption::line_width() const {
  return Even(CellsOf(title) * kTitleAdvance + SmallTextWidth(subtitle) + 2 * kCaptionPadding);
}

std::string Abridged(Bytes text, size_t most) {
  std::string whole = ToUtf8(text);
  std::replace_if(
      whole.begin(), whole.end(), [](char c) { return c >= 0 && c < ' '; }, ' ');
  if (CountCodePoints(whole) <= most) return whole;
  size_t head = 0;
  for (size_t kept = 0; kept < most / 2;) kept += StartsCharacter(whole[++head]) ? 1 : 0;
  size_t tail = whole.size();
  for (size_t kept = 0; kept < (most - 1) / 2;) kept += StartsCharacter(whole[--tail]) ? 1 : 0;
  return whole.substr(0, head) + "…" + whole.substr(tail);
}

Caption CaptionOf(const Model& model, const Hierarchy& hierarchy, const Item& item) {
  Bytes title = item.label;
  std::string subtitle;
  if (item.is_group()) {
    subtitle = Counted(item.size, "node");
    const Item& first = hierarchy.items[item.children.front()];
    if (item.kind == GraphItemKind::kSeries && first.kind == GraphItemKind::kScope) {
      subtitle = WithCommas(item.children.size()) + " repeats, " + subtitle;
    }
  } else {
    const Bytes type = model[item.node].type;
    subtitle = type;
    // PyTorch names a node by a counter.
    if (const size_t slash = title.rfind('/'); IsTorchOp(type) && slash != Bytes::npos) {
      title = title.substr(0, slash);
    } else if (IsTorchOp(type)) {
      subtitle = title;
      title = type.substr(type.rfind(':') + 1);
    }
  }
  return {Abridged(title, kMostCaptionCharacters), Abridged(subtitle, kMostCaptionCharacters)};
}

}  // namespace loupe::graph
