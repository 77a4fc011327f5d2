// Series of points by tag, and what else was stored with them. A Run is either a log as it was read
// (one folder of event files, or one text log), or a part of a training as views show it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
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
  explicit SeriesTable(std::shared_ptr<const SampleSizes> sample_sizes = nullptr)
      : sample_sizes_(std::move(sample_sizes)) {}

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

 private:
  std::shared_ptr<const SampleSizes> sample_sizes_;
  StringPool tags_;
  std::deque<Series> series_;
};

// The graph of a function that was traced for a tag.
struct TracedFunction {
  std::shared_ptr<const pb::Graph> graph;
  std::string name;  // As GraphSet::List() gives it.
};

// As the plugin numbers them.
enum class MeshPart { kNone, kVertices, kFaces, kColours };

struct MeshTag {
  MeshPart part = MeshPart::kNone;
  std::string mesh;  // The same for the parts of one mesh.
};

// A span of one file, in which nothing says that the job began anew. A history is judged from
// these.
struct Session {
  uint32_t file = 0;  // A position in Run::files.

  // Set if it began with a record that announces a restart from this step, as `purge_step` writes.
  std::optional<int64_t> announced_step;
  double announced_at = 0;
};

// What all the runs of a unit have in common, so that points can pass from one to another.
struct RunFamily {
  RecordFiles files;
  std::vector<Session> sessions;  // Those of one file are in its order.

  // The user's --samples_per_plugin. It may change at any time, since it only selects among points
  // that are all kept.
  SampleSizes sample_sizes;
};

class GraphSet;

// A format's reader fills this. Large values stay in their files, so a format that has any also
// overrides the functions that read them, which may be pending.
struct Run {
  explicit Run(const std::shared_ptr<RunFamily>& shared = std::make_shared<RunFamily>())
      : family(shared),
        files(shared->files),
        sessions(shared->sessions),
        series({shared, &shared->sample_sizes}) {}
  virtual ~Run() = default;

  // Returns its position, for Series::SetSession().
  uint32_t AddSession(const Session& session) {
    sessions.push_back(session);
    return static_cast<uint32_t>(sessions.size() - 1);
  }

  // Null if it has none.
  virtual const GraphSet* graphs() const { return nullptr; }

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

  // The records of the "hparams" plugin among `tags`, which are this run's series or views of them.
  virtual RunHparams ReadHparams(const SeriesTable& /*tags*/) const { return {}; }

  // Takes one of this run's series, or a view of one.
  virtual MeshTag MeshTagOf(const Series& /*series*/) const { return {}; }

  bool has_graph() const { return graph || meta_graph; }

  std::shared_ptr<RunFamily> family;
  RecordFiles& files;
  std::vector<Session>& sessions;

  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  SeriesTable series;        // A tag that only ever had metadata has no points.
  SeriesTable run_metadata;  // Traced steps, which are purged like points.
  std::optional<RecordPlace> graph;
  std::optional<RecordPlace> meta_graph;

  // What a log says of the job beside its points, such as "max_steps": JSON text by name.
  std::map<std::string, std::string> statements;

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
