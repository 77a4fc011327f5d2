// One folder of logs: its series of points by tag, and what else it has stored.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/string_pool.h"
#include "io/record.h"
#include "model/series/chart_layout.h"
#include "model/series/hparams.h"
#include "model/series/series.h"
#include "model/tensor/tensor.h"
#include "model/trace/recorded_step.h"

namespace loupe {

// Series by tag, numbered in order of first appearance. References to them stay valid.
class SeriesTable {
 public:
  // Returns the id of the tag's series, and adds an empty one if the tag is new. Find() returns
  // kNone instead.
  uint32_t Intern(Bytes tag) {
    const uint32_t id = tags_.Intern(tag);
    if (id == series_.size()) series_.emplace_back(std::string(tag), sample_sizes_);
    return id;
  }
  uint32_t Find(Bytes tag) const { return tags_.Find(tag); }

  uint32_t size() const { return tags_.size(); }
  Series& operator[](uint32_t id) { return series_[id]; }
  const Series& operator[](uint32_t id) const { return series_[id]; }

  // The user's --samples_per_plugin, which every series of the table shares. It may change at any
  // time, since it only selects among points that are all kept.
  SampleSizes& sample_sizes() const { return *sample_sizes_; }

 private:
  std::shared_ptr<SampleSizes> sample_sizes_ = std::make_shared<SampleSizes>();
  StringPool tags_;
  std::deque<Series> series_;
};

// The graph of a function that was traced for a tag.
struct TracedFunction {
  std::shared_ptr<const pb::Graph> graph;
  std::string name;  // As GraphSet::List() gives it.
};

// A format's reader fills this. Large values stay in their files, so a format that has any also
// overrides the functions that read them, which may be pending.
struct Run {
  virtual ~Run() = default;

  virtual Result<Tensor> ReadTensor(const StoredValue& /*value*/) const { return NotStored(); }

  // Takes a point of `run_metadata`.
  virtual Result<RecordedStep> ReadStep(const StoredValue& /*value*/) const { return NotStored(); }

  // The largest function that was traced for a point of a "graph_run_metadata..." plugin.
  virtual Result<TracedFunction> ReadFunction(const Series& /*traced*/, uint32_t /*point*/) const {
    return NotStored();
  }

  // Requires `meta_graph`. Gives it as it is stored.
  virtual Result<std::string> ReadMetaGraph() const { return NotStored(); }

  // The last layout in a series of the "custom_scalars" plugin.
  virtual Result<std::vector<LayoutCategory>> ReadChartLayout(const Series& /*layouts*/) const {
    return NotStored();
  }

  virtual RunHparams ReadHparams() const { return {}; }

  bool has_graph() const { return graph || meta_graph; }

  RecordFiles files;
  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  SeriesTable series;        // A tag that only ever had metadata has no points.
  SeriesTable run_metadata;  // Traced steps, which are purged like points.
  std::optional<RecordPlace> graph;
  std::optional<RecordPlace> meta_graph;

 private:
  static Problem NotStored() { return BadRequest("This run stores nothing of that kind."); }
};

// The tensor of any point, whether that is kept as a number or in its file. Reading a file may be
// pending or fail.
Result<Tensor> ReadPoint(const Run& run, const Series& series, uint32_t point);

// A "bad_summary" problem for a tensor that is not what its plugin writes. `expected` completes
// "This value is float32 [2], and not ...".
Problem WrongForm(const Tensor& tensor, const std::string& expected);

}  // namespace loupe
