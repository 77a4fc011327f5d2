// What a run holds, for a view to choose from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/series/run.h"
#include "model/series/tag_meaning.h"

namespace loupe {

struct TagSummary {
  uint32_t series = 0;
  std::string tag;
  std::string metric;  // Its name within its training, such as "validation/epoch_loss".
  std::string plugin;
  std::string display_name;
  std::string description;
  bool is_scalar = false;
  uint32_t points = 0;  // Superseded ones included.
  uint32_t superseded = 0;
  std::optional<Goal> goal;  // These two as in TagMeaning.
  bool is_result = false;
  bool holds_vertices = false;  // It stands for a mesh, whose other parts have tags of their own.
  LOUPE_FIELDS(TagSummary, series, tag, metric, plugin, display_name, description, is_scalar,
               points, superseded, goal, is_result, holds_vertices)
};

struct RunSummary {
  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  bool has_graph = false;
  uint32_t traced_steps = 0;
  std::vector<TagSummary> tags;  // A training's tag with two kinds of value is here twice.
  LOUPE_FIELDS(RunSummary, start_time, source_writer, has_graph, traced_steps, tags)
};

// `metric_names` are by series. A tag without one goes by its own name.
RunSummary SummaryOf(const Run& run, const std::vector<std::string>& metric_names = {});

}  // namespace loupe
