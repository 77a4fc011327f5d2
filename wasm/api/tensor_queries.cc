// What the tensor viewer asks.
#include "api/graph_constant.h"
#include "api/query.h"
#include "tensor/save.h"
#include "tensor/statistics.h"
#include "tensor/window.h"

namespace loupe {
namespace {

constexpr size_t kHistogramBuckets = 64;

// Names a tensor within a unit. Each kind of unit that holds tensors has a member here.
struct TensorAddress {
  Value dump_value;
  std::optional<SeriesPoint> summary;
  std::optional<ConstantAddress> constant;
  LOUPE_FIELDS(TensorAddress, dump_value, summary, constant)
};

struct SliceAddress {
  TensorAddress tensor;
  std::string slice;
  LOUPE_FIELDS(SliceAddress, tensor, slice)
};

Result<Tensor> Find(const Scope& scope, const TensorAddress& address) {
  if (address.summary) return SummaryTensor(scope, *address.summary);
  if (address.constant) return GraphConstant(scope, *address.constant);
  return StoredTensor(scope, scope.Checked(address.dump_value));
}

enum class Needs { kAnyDType, kNumbers };

template <typename Answer>
auto OnSlice(const Scope& scope, const SliceAddress& address, Needs needs, Answer answer)
    -> Result<std::invoke_result_t<Answer, Tensor, Slice>> {
  const Result<Tensor> tensor = Find(scope, address.tensor);
  if (!tensor) return tensor.problem();
  if (needs == Needs::kNumbers && !tensor->info().is_real()) {
    return BadRequest("A " + NameOf(tensor->dtype()) + " tensor does not hold real numbers.");
  }
  const Result<Slice> slice = Slice::Parse(address.slice, tensor->shape());
  if (!slice) return slice.problem();
  return answer(*tensor, *slice);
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
  return OnSlice(scope, address, Needs::kAnyDType, [](const Tensor& tensor, const Slice& slice) {
    return SliceLayout{NameOf(tensor.dtype()), tensor.info().is_real(),
                       tensor.shape(),         slice.picks(),
                       slice.rows(),           slice.columns()};
  });
}

Result<TensorStatistics> Statistics(const Scope& scope, const TensorAddress& address) {
  return OnSlice(scope, {address}, Needs::kNumbers, [](const Tensor& tensor, const Slice& /*all*/) {
    return ComputeStatistics(tensor, kHistogramBuckets);
  });
}

struct WindowRequest {
  SliceAddress of;
  GridBox box;
  LOUPE_FIELDS(WindowRequest, of, box)
};

Result<TensorWindow> Window(const Scope& scope, const WindowRequest& request) {
  return OnSlice(scope, request.of, Needs::kAnyDType,
                 [&](const Tensor& tensor, const Slice& slice) {
                   return ReadWindow(tensor, slice, request.box);
                 });
}

struct HeatMapRequest {
  SliceAddress of;
  uint32_t rows = 0;
  uint32_t columns = 0;
  LOUPE_FIELDS(HeatMapRequest, of, rows, columns)
};

Result<HeatMap> HeatMapQuery(const Scope& scope, const HeatMapRequest& request) {
  return OnSlice(scope, request.of, Needs::kNumbers, [&](const Tensor& tensor, const Slice& slice) {
    return DrawHeatMap(tensor, slice, request.rows, request.columns);
  });
}

struct FindRequest {
  SliceAddress of;
  uint64_t from = 0;
  bool nan = true;  // Else an infinity.
  LOUPE_FIELDS(FindRequest, of, from, nan)
};

Result<std::optional<uint64_t>> FindQuery(const Scope& scope, const FindRequest& request) {
  return OnSlice(scope, request.of, Needs::kNumbers, [&](const Tensor& tensor, const Slice& slice) {
    return FindNext(tensor, slice, request.from, request.nan);
  });
}

struct SaveRequest {
  SliceAddress of;
  TensorFormat format = TensorFormat::kNpy;
  uint64_t from = 0;
  LOUPE_FIELDS(SaveRequest, of, format, from)
};

Result<FilePiece> Save(const Scope& scope, const SaveRequest& request) {
  return OnSlice(scope, request.of, Needs::kAnyDType,
                 [&](const Tensor& tensor, const Slice& slice) {
                   return SaveSlice(tensor, slice, request.format, request.from);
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
