#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/string_pool.h"
#include "events/series.h"
#include "io/record.h"
#include "tensor/tensor.h"

namespace loupe {

namespace pb {
class Graph;
class RunMetadata;
}  // namespace pb

// Series by tag, numbered in order of first appearance. References to them stay valid.
class SeriesTable {
 public:
  uint32_t Intern(Bytes tag) {
    const uint32_t id = tags_.Intern(tag);
    if (id == series_.size()) series_.emplace_back(std::string(tag), sample_sizes_);
    return id;
  }
  uint32_t Find(Bytes tag) const { return tags_.Find(tag); }

  uint32_t size() const { return tags_.size(); }
  Series& operator[](uint32_t id) { return series_[id]; }
  const Series& operator[](uint32_t id) const { return series_[id]; }

  // A choice of the user's, which may change at any time: every point is kept all the same.
  SampleSizes& sample_sizes() const { return *sample_sizes_; }

 private:
  std::shared_ptr<SampleSizes> sample_sizes_ = std::make_shared<SampleSizes>();
  StringPool tags_;
  std::deque<Series> series_;
};

// What one folder's event files hold. RunReader fills it.
struct Run {
  RecordFiles files;
  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  SeriesTable series;        // A tag that only ever had metadata has no points.
  SeriesTable run_metadata;  // Traced steps, which are purged like points.
  std::optional<RecordPlace> graph;
  std::optional<RecordPlace> meta_graph;
};

Result<Tensor> ReadStoredValue(const Run& run, const StoredValue& value);

// The last graph, else that of the last meta graph, else an empty one.
Result<pb::Graph> ReadGraph(const Run& run);

Result<pb::RunMetadata> ReadRunMetadata(const Run& run, const StoredValue& value);

}  // namespace loupe
