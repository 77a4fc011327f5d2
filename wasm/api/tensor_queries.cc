// What the tensor viewer asks. Queries take turns, so one about a tensor that is not in memory does
// a few megabytes of the work, says how far it got, and is asked again.
#include "api/graph_constant.h"
#include "api/open_checkpoint.h"
#include "api/query.h"
#include "checkpoint/entry_source.h"
#include "tensor/save.h"
#include "tensor/statistics_passes.h"
#include "tensor/window.h"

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
  return StoredTensor(scope, scope.Checked(address.dump_value));
}

Result<std::shared_ptr<const TensorSource>> Find(const Scope& scope, const TensorAddress& address) {
  if (!address.checkpoint_key) {
    const Result<Tensor> tensor = FindInMemory(scope, address);
    if (!tensor) return tensor.problem();
    return {std::make_shared<MemorySource>(*tensor)};
  }
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  const Bundle& bundle = (*checkpoint)->bundle;
  const Result<const BundleEntry*> entry = EntryOf(**checkpoint, *address.checkpoint_key);
  if (!entry) return entry.problem();
  if (auto problem = WhyNoValues(bundle, **entry)) return *problem;
  return {std::make_shared<EntrySource>(bundle, **entry)};
}

enum class Needs { kAnyDType, kNumbers };

template <typename Reply, typename Answer>
Result<Reply> OnSlice(const Scope& scope, const SliceAddress& address, Needs needs, Answer answer) {
  const auto found = Find(scope, address.tensor);
  if (!found) return found.problem();
  const TensorSource& source = **found;
  if (needs == Needs::kNumbers && !source.info().is_real()) {
    return BadRequest("A " + NameOf(source.dtype()) + " tensor does not hold real numbers.");
  }
  const Result<Slice> slice = Slice::Parse(address.slice, source.shape());
  if (!slice) return slice.problem();
  return answer(source, *slice);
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
  return OnSlice<SliceLayout>(scope, address, Needs::kAnyDType,
                              [](const TensorSource& source, const Slice& slice) {
                                return SliceLayout{NameOf(source.dtype()), source.info().is_real(),
                                                   source.shape(),         slice.picks(),
                                                   slice.rows(),           slice.columns()};
                              });
}

// Until `progress` is 1, only the census is there, and it covers the elements seen so far.
struct StatisticsSoFar : TensorStatistics {
  double progress = 1;
  LOUPE_FIELDS(StatisticsSoFar, census, mean, deviation, histogram, progress)
};

struct StatisticsUnderWay {
  std::string key;
  StatisticsPasses passes{kHistogramBuckets};
  uint64_t seen = 0;  // Counts on through the second pass.
};

Result<StatisticsSoFar> Advance(StatisticsUnderWay& work, const TensorSource& source,
                                const Slice& all) {
  const auto is_done = [&] {
    return work.seen >= all.size() * (work.passes.needs_second() ? 2 : 1);
  };
  if (!is_done()) {
    const Result<Tensor> block = Gather(source, all, work.seen % all.size(), UINT64_MAX);
    if (!block) return block.problem();
    work.seen < all.size() ? work.passes.AddToFirst(*block) : work.passes.AddToSecond(*block);
    work.seen += block->size();
  }
  if (is_done()) return StatisticsSoFar{work.passes.Finish()};
  return StatisticsSoFar{{work.passes.census()},
                         static_cast<double>(work.seen) / static_cast<double>(2 * all.size())};
}

Result<StatisticsSoFar> Statistics(const Scope& scope, const TensorAddress& address) {
  const auto answer = [&](const TensorSource& source, const Slice& all) -> Result<StatisticsSoFar> {
    if (const Tensor* whole = source.whole()) {
      return StatisticsSoFar{ComputeStatistics(*whole, kHistogramBuckets)};
    }
    const std::string key = address.checkpoint_key.value_or("");
    std::optional<StatisticsUnderWay>& work = scope.unit().Kept<StatisticsUnderWay>();
    if (!work || work->key != key) work = {key};
    return Advance(*work, source, all);
  };
  return OnSlice<StatisticsSoFar>(scope, {address}, Needs::kNumbers, answer);
}

struct WindowRequest {
  SliceAddress of;
  GridBox box;
  LOUPE_FIELDS(WindowRequest, of, box)
};

Result<TensorWindow> Window(const Scope& scope, const WindowRequest& request) {
  return OnSlice<TensorWindow>(scope, request.of, Needs::kAnyDType,
                               [&](const TensorSource& source, const Slice& slice) {
                                 return ReadWindow(source, slice, request.box);
                               });
}

struct HeatMapRequest {
  SliceAddress of;
  uint32_t rows = 0;
  uint32_t columns = 0;
  LOUPE_FIELDS(HeatMapRequest, of, rows, columns)
};

struct HeatMapUnderWay {
  std::tuple<std::string, std::string, uint32_t, uint32_t> request;
  HeatMap map;
};

Result<HeatMap> HeatMapQuery(const Scope& scope, const HeatMapRequest& request) {
  const auto answer = [&](const TensorSource& source, const Slice& slice) -> Result<HeatMap> {
    const bool is_in_memory = source.whole() != nullptr;
    const std::tuple asked{request.of.tensor.checkpoint_key.value_or(""), request.of.slice,
                           request.rows, request.columns};
    std::optional<HeatMapUnderWay> at_once;
    auto& work = is_in_memory ? at_once : scope.unit().Kept<HeatMapUnderWay>();
    if (!work || work->request != asked)
      work = {asked, BlankHeatMap(slice, request.rows, request.columns)};
    do {
      if (auto problem = DrawMore(source, slice, work->map)) return *problem;
    } while (is_in_memory && work->map.drawn < slice.size());
    return work->map;
  };
  return OnSlice<HeatMap>(scope, request.of, Needs::kNumbers, answer);
}

struct FindRequest {
  SliceAddress of;
  uint64_t from = 0;
  uint64_t searched = 0;
  bool nan = true;  // Else an infinity.
  LOUPE_FIELDS(FindRequest, of, from, searched, nan)
};

Result<SearchStep> FindQuery(const Scope& scope, const FindRequest& request) {
  return OnSlice<SearchStep>(
      scope, request.of, Needs::kNumbers, [&](const TensorSource& source, const Slice& slice) {
        return FindNext(source, slice, request.from, request.searched, request.nan);
      });
}

struct SaveRequest {
  SliceAddress of;
  TensorFormat format = TensorFormat::kNpy;
  uint64_t from = 0;
  LOUPE_FIELDS(SaveRequest, of, format, from)
};

Result<FilePiece> Save(const Scope& scope, const SaveRequest& request) {
  return OnSlice<FilePiece>(scope, request.of, Needs::kAnyDType,
                            [&](const TensorSource& source, const Slice& slice) {
                              return SaveSlice(source, slice, request.format, request.from);
                            });
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("tensor.layout", Layout);
  table.Add("tensor.statistics", Statistics);
  table.Add("tensor.window", Window);
  table.Add("tensor.heat_map", HeatMapQuery);
  table.Add("tensor.find", FindQuery);
  table.Add("tensor.save", Save);
});

}  // namespace
}  // namespace loupe
