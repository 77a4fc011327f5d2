// The charts that a program asks for through the custom_scalars plugin.
#include "formats/tfevents/event_run.h"
#include "proto/custom_scalars.pb.h"

namespace loupe {

Result<std::vector<LayoutCategory>> EventRun::ReadChartLayout(const Series& layouts) const {
  std::vector<LayoutCategory> categories;
  const StoredValue* stored = layouts.size() == 0 ? nullptr : layouts.Stored(layouts.size() - 1);
  if (stored == nullptr) return categories;
  ASSIGN_OR_RETURN(const Tensor tensor, ReadTensor(*stored));
  pb::CustomLayout layout;
  if (tensor.dtype() != DType::kString || !Parse(tensor.Element(0), layout)) {
    return files.At(
        stored->place, "bad_layout",
        "holds a custom_scalars layout that cannot be decoded. Its charts are left out.");
  }
  for (const auto& category : layout.category()) {
    categories.push_back({category.title(), category.closed()});
    for (const pb::CustomChart& chart : category.chart()) {
      const auto& patterns = chart.multiline().tag();
      LayoutChart& added = categories.back().charts.emplace_back(
          LayoutChart{chart.title(), {patterns.begin(), patterns.end()}});
      for (const auto& margin : chart.margin().series()) {
        added.margins.push_back({margin.value(), margin.lower(), margin.upper()});
      }
    }
  }
  return categories;
}

}  // namespace loupe
