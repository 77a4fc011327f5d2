// The text on a box. The page sets it in a monospaced font, so its length gives its width.
#pragma once

#include <string>

#include "features/graph/hierarchy.h"

namespace loupe::graph {

struct Caption {
  std::string title;
  std::string subtitle;

  double width() const;       // In pixels, of a box with the title above the subtitle.
  double line_width() const;  // Of a frame with both in one line.
};

Caption CaptionOf(const Model& model, const Hierarchy& hierarchy, const Item& item);

// Valid UTF-8 of at most `most` characters, with "…" in the middle for what is left out.
std::string Abridged(Bytes text, size_t most);

// The width of `text`, in pixels, in the small font of subtitles and labels.
double SmallTextWidth(const std::string& text);

}  // namespace loupe::graph
