#include "events/chart_layout.h"

#include "proto/custom_scalars.pb.h"

namespace loupe {

Result<std::vector<LayoutCategory>> ReadChartLayout(const Run& run, const Series& series) {
  std::vector<LayoutCategory> categories;
  const StoredValue* stored = series.size() == 0 ? nullptr : series.Stored(series.size() - 1);
  if (stored == nullptr) return categories;
  const Result<Tensor> tensor = ReadStoredValue(run, *stored);
  if (!tensor) return tensor.problem();
  pb::CustomLayout layout;
  if (tensor->dtype() != DType::kString || !Parse(tensor->Element(0), layout)) {
    return run.files.At(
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
