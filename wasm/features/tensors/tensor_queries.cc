// What the tensor viewer asks. Queries take turns, so work on a tensor that is not in memory goes a
// few megabytes at a time: as a job, or from a position that the caller keeps.
#include "features/checkpoints/lookup.h"
#include "features/debugger/value_lookup.h"
#include "features/graph/shown_graph.h"
#include "features/runs/series_lookup.h"
#include "features/tensors/save.h"
#include "features/tensors/window.h"
#include "model/tensor/statistics.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kHistogramBuckets = 64;

// Names a tensor within a unit. Each kind of unit that holds tensors has a member here.
struct TensorAddress {
  Value dump_value;
  std::optional<SeriesPoint> summary;
  std::optional<ConstantAddress> constant;
  std::optional<std::string> checkpoint_key;
  LOUPE_FIELDS(TensorAddress, dump_value, summary, constant, checkpoint_key)
};

struct SliceAddress {
  TensorAddress tensor;
  std::string slice;
  LOUPE_FIELDS(SliceAddress, tensor, slice)
};

Result<Tensor> FindInMemory(const Scope& scope, const TensorAddress& address) {
  if (address.summary) return SummaryTensor(scope, *address.summary);
  if (address.constant) return GraphConstant(scope, *address.constant);
  return StoredTensor(scope, CheckedValue(scope, address.dump_value));
}

Result<std::shared_ptr<const TensorSource>> Find(const Scope& scope, const TensorAddress& address) {
  if (!address.checkpoint_key) {
    ASSIGN_OR_RETURN(const Tensor tensor, FindInMemory(scope, address));
    return {std::make_shared<MemorySource>(tensor)};
  }
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  ASSIGN_OR_RETURN(const WeightEntry* entry, EntryOf(*weights, *address.checkpoint_key));
  return weights->Open(*entry);
}

enum class Needs { kAnyDType, kNumbers };

struct OpenSlice {
  std::shared_ptr<const TensorSource> source;
  Slice slice;
};

Result<OpenSlice> SliceOf(const Scope& scope, const SliceAddress& address, Needs needs) {
  ASSIGN_OR_RETURN(const auto source, Find(scope, address.tensor));
  if (needs == Needs::kNumbers && !source->info().is_real()) {
    return BadRequest("A " + NameOf(source->dtype()) + " tensor does not hold real numbers.");
  }
  ASSIGN_OR_RETURN(Slice slice, Slice::Parse(address.slice, source->shape()));
  return OpenSlice{source, std::move(slice)};
}

struct SliceLayout {
  std::string dtype;
  bool is_real = false;
  Shape shape;  // Of the whole tensor.
  std::vector<AxisPick> picks;
  uint64_t rows = 0;
  uint64_t columns = 0;
  LOUPE_FIELDS(SliceLayout, dtype, is_real, shape, picks, rows, columns)
};

Result<SliceLayout> Layout(const Scope& scope, const SliceAddress& address) {
  ASSIGN_OR_RETURN(const OpenSlice open, SliceOf(scope, address, Needs::kAnyDType));
  const auto& [source, slice] = open;
  return SliceLayout{NameOf(source->dtype()),
                     source->info().is_real(),
                     source->shape(),
                     slice.picks(),
                     slice.rows(),
                     slice.columns()};
}

// Until the last step only the counts are there, and they cover the elements seen so far.
class StatisticsJob final : public Job<TensorStatistics> {
 public:
  explicit StatisticsJob(OpenSlice all) : all_(std::move(all)) {}

  Result<JobStep<TensorStatistics>> Step() override {
    if (const Tensor* whole = all_.source->whole()) {
      return JobStep<TensorStatistics>{ComputeStatistics(*whole, kHistogramBuckets), 1, true};
    }
    const uint64_t size = all_.slice.size();
    if (!is_done()) {
      ASSIGN_OR_RETURN(const Tensor block,
                       Gather(*all_.source, all_.slice, seen_ % size, UINT64_MAX));
      seen_ < size ? passes_.AddToFirst(block) : passes_.AddToSecond(block);
      seen_ += block.size();
    }
    if (is_done()) return JobStep<TensorStatistics>{passes_.Finish(), 1, true};
    return JobStep<TensorStatistics>{{passes_.counts()}, ShareOf(seen_, 2 * size)};
  }

 private:
  bool is_done() const { return seen_ >= all_.slice.size() * (passes_.needs_second() ? 2 : 1); }

  OpenSlice all_;
  StatisticsPasses passes_{kHistogramBuckets};
  uint64_t seen_ = 0;  // Counts on through the second pass.
};

NewJob<TensorStatistics> BeginStatistics(const Scope& scope, const TensorAddress& address) {
  ASSIGN_OR_RETURN(OpenSlice all, SliceOf(scope, {address}, Needs::kNumbers));
  return {std::make_unique<StatisticsJob>(std::move(all))};
}

struct TensorFigures {
  TensorStatistics statistics;    // As in StatisticsJob, but it may lack the histogram.
  bool is_verified = false;       // A checksum covers the tensor, and matches.
  std::optional<Problem> damage;  // It does not match. The figures are of the bytes as they are.
  LOUPE_FIELDS(TensorFigures, statistics, is_verified, damage)
};

// Streams a checkpoint's tensor once, for both its checksum and its figures.
class FiguresJob final : public Job<TensorFigures> {
 public:
  FiguresJob(Unit& unit, const Weights& weights, const WeightEntry& entry)
      : unit_(unit), weights_(weights), entry_(entry), stream_(weights.Stream(entry)) {}

  Result<JobStep<TensorFigures>> Step() override {
    if (!stream_->is_done()) {
      ASSIGN_OR_RETURN(SharedBytes bytes, stream_->Next(kStreamBlockBytes));
      const Shape flat{static_cast<int64_t>(bytes.bytes.size() / InfoOf(entry_.dtype).bytes)};
      ASSIGN_OR_RETURN(const Tensor block,
                       Tensor::OfFixedWidth(entry_.dtype, flat, std::move(bytes)));
      is_second_ ? passes_.AddToSecond(block) : passes_.AddOnce(block);
      seen_ += block.size();
    }
    if (stream_->is_done()) {
      if (const auto statistics = is_second_ ? passes_.Finish() : passes_.FinishOnce()) {
        const std::optional<Problem> damage = stream_->damage();
        if (damage) ReportDamage(unit_, weights_, *damage);
        return JobStep<TensorFigures>{
            {*statistics, weights_.HasChecksum(entry_) && !damage, damage}, 1, true};
      }
      is_second_ = true;
      stream_ = weights_.Stream(entry_);
      seen_ = 0;
    }
    return JobStep<TensorFigures>{{{passes_.counts()}}, ShareOf(seen_, entry_.elements)};
  }

 private:
  Unit& unit_;
  const Weights& weights_;
  const WeightEntry& entry_;
  std::unique_ptr<TensorStream> stream_;
  StatisticsPasses passes_{kHistogramBuckets};
  bool is_second_ = false;
  uint64_t seen_ = 0;
};

class FiguresInMemory final : public Job<TensorFigures> {
 public:
  explicit FiguresInMemory(Tensor tensor) : tensor_(std::move(tensor)) {}

  Result<JobStep<TensorFigures>> Step() override {
    return JobStep<TensorFigures>{{ComputeStatistics(tensor_, kHistogramBuckets)}, 1, true};
  }

 private:
  Tensor tensor_;
};

NewJob<TensorFigures> BeginFigures(const Scope& scope, const TensorAddress& address) {
  ASSIGN_OR_RETURN(const OpenSlice all, SliceOf(scope, {address}, Needs::kNumbers));
  if (const Tensor* whole = all.source->whole()) return {std::make_unique<FiguresInMemory>(*whole)};
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  ASSIGN_OR_RETURN(const WeightEntry* entry,
                   EntryOf(*weights, address.checkpoint_key.value_or("")));
  return {std::make_unique<FiguresJob>(scope.unit(), *weights, *entry)};
}

struct WindowRequest {
  SliceAddress of;
  GridBox box;
  LOUPE_FIELDS(WindowRequest, of, box)
};

Result<TensorWindow> Window(const Scope& scope, const WindowRequest& request) {
  ASSIGN_OR_RETURN(const OpenSlice open, SliceOf(scope, request.of, Needs::kAnyDType));
  return ReadWindow(*open.source, open.slice, request.box);
}

struct HeatMapRequest {
  SliceAddress of;
  uint32_t rows = 0;
  uint32_t columns = 0;
  LOUPE_FIELDS(HeatMapRequest, of, rows, columns)
};

// Each step gives the map as far as it is drawn.
class HeatMapJob final : public Job<HeatMap> {
 public:
  HeatMapJob(OpenSlice open, const HeatMapRequest& request)
      : open_(std::move(open)), map_(BlankHeatMap(open_.slice, request.rows, request.columns)) {}

  Result<JobStep<HeatMap>> Step() override {
    const uint64_t size = open_.slice.size();
    do {
      if (auto problem = DrawMore(*open_.source, open_.slice, map_)) return *problem;
    } while (open_.source->whole() != nullptr && map_.drawn < size);
    return JobStep<HeatMap>{map_, ShareOf(map_.drawn, size), map_.drawn >= size};
  }

  uint64_t held_bytes() const override { return map_.cells.size() * sizeof(double); }

 private:
  OpenSlice open_;
  HeatMap map_;
};

NewJob<HeatMap> BeginHeatMap(const Scope& scope, const HeatMapRequest& request) {
  ASSIGN_OR_RETURN(OpenSlice open, SliceOf(scope, request.of, Needs::kNumbers));
  return {std::make_unique<HeatMapJob>(std::move(open), request)};
}

struct FindRequest {
  SliceAddress of;
  uint64_t from = 0;
  uint64_t searched = 0;
  bool nan = true;  // Else an infinity.
  LOUPE_FIELDS(FindRequest, of, from, searched, nan)
};

Result<SearchStep> FindQuery(const Scope& scope, const FindRequest& request) {
  ASSIGN_OR_RETURN(const OpenSlice open, SliceOf(scope, request.of, Needs::kNumbers));
  return FindNext(*open.source, open.slice, request.from, request.searched, request.nan);
}

struct SaveRequest {
  SliceAddress of;
  TensorFormat format = TensorFormat::kNpy;
  uint64_t from = 0;
  LOUPE_FIELDS(SaveRequest, of, format, from)
};

Result<FilePiece> Save(const Scope& scope, const SaveRequest& request) {
  ASSIGN_OR_RETURN(const OpenSlice open, SliceOf(scope, request.of, Needs::kAnyDType));
  return SaveSlice(*open.source, open.slice, request.format, request.from);
}

const QueryGroup kTensorQueries([](QueryTable& table) {
  table.Add("tensor.layout", Layout, kForPages);
  table.AddJob("tensor.statistics", BeginStatistics, kForPages);
  table.AddJob("tensor.figures", BeginFigures, kForPages);
  table.Add("tensor.window", Window, kForPages);
  table.AddJob("tensor.heat_map", BeginHeatMap, kForPages);
  table.Add("tensor.find", FindQuery, kForPages);
  table.Add("tensor.save", Save, kForPages);
});

}  // namespace
}  // namespace loupe
