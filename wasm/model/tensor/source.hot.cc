#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "io/file.h"
#include "model/tensor/source.h"

namespace loupe {
namespace {

constexpr uint64_t kGatherBytes = 4 << 20;
constexpr uint64_t kStringOverheadBytes = 32;
constexpr size_t kMostRuns = 1 << 17;

// What a read costs, however short. A smaller gap is read along with the elements around it.
constexpr uint64_t kSeekBytes = 64 << 10;

struct Run {
  uint64_t index;
  uint64_t count;
};

// One read, and how many runs lie in it.
struct Stretch {
  uint64_t begin;
  uint64_t end;
  size_t runs;
};

struct Plan {
  std::vector<Run> runs;
  std::vector<Stretch> stretches;
  uint64_t elements = 0;
};

Plan PlanReads(const Slice& slice, uint64_t first, uint64_t most, uint64_t width) {
  const uint64_t together = slice.together();
  const uint64_t seek = kSeekBytes / width;
  const uint64_t budget = std::max<uint64_t>(kGatherBytes / width, 1);
  Plan plan;
  for (uint64_t cost = 0; plan.elements < most && cost < budget && plan.runs.size() < kMostRuns;) {
    const uint64_t position = first + plan.elements;
    const Run run{slice.IndexOf(position),
                  std::min({together - position % together, most - plan.elements, budget - cost})};
    plan.runs.push_back(run);
    plan.elements += run.count;
    Stretch* last = plan.stretches.empty() ? nullptr : &plan.stretches.back();
    if (last != nullptr && run.index <= last->end + seek &&
        last->begin <= run.index + run.count + seek) {
      const uint64_t before = last->end - last->begin;
      *last = {std::min(last->begin, run.index), std::max(last->end, run.index + run.count),
               last->runs + 1};
      cost += last->end - last->begin - before;
    } else {
      plan.stretches.push_back({run.index, run.index + run.count, 1});
      cost += run.count + seek;
    }
  }
  return plan;
}

}  // namespace

uint64_t MemorySource::bytes_per_element() const {
  if (dtype() != DType::kString) return info().bytes;
  return kStringOverheadBytes + *LongestString();
}

Result<uint64_t> MemorySource::LongestString() const {
  if (!longest_) {
    longest_ = 0;
    for (uint64_t i = 0; i < tensor_.stored_size(); ++i) {
      longest_ = std::max<uint64_t>(*longest_, tensor_.Element(i).size());
    }
  }
  return *longest_;
}

Result<Tensor> MemorySource::Read(uint64_t first, uint64_t count) const {
  // Elements that the last stored one implies stay implied.
  const uint64_t left = tensor_.stored_size() - std::min(first, tensor_.stored_size());
  const auto stored = static_cast<size_t>(std::min(count, std::max<uint64_t>(left, 1)));
  const Shape flat{static_cast<int64_t>(count)};
  if (dtype() != DType::kString) {
    const Bytes elements(tensor_.Element(first).data(), stored * info().bytes);
    return Tensor::OfFixedWidth(dtype(), flat, {elements, std::make_shared<Tensor>(tensor_)});
  }
  std::vector<std::string> strings;
  strings.reserve(stored);
  for (size_t i = 0; i < stored; ++i) strings.emplace_back(tensor_.Element(first + i));
  return Tensor::OfStrings(flat, std::move(strings));
}

Result<Tensor> Gather(const TensorSource& source, const Slice& slice, uint64_t first,
                      uint64_t most) {
  const Plan plan =
      PlanReads(slice, first, std::min(most, slice.size() - first), source.bytes_per_element());
  if (plan.runs.size() == 1) return source.Read(plan.runs[0].index, plan.elements);
  const size_t width = source.info().bytes;
  std::string elements;
  std::vector<std::string> strings;
  bool is_pending = false;
  const Run* run = plan.runs.data();
  for (const Stretch& stretch : plan.stretches) {
    Result<Tensor> read = source.Read(stretch.begin, stretch.end - stretch.begin);
    if (!read && !IsPending(read.problem())) return read;
    is_pending |= !read;
    for (size_t left = is_pending ? 0 : stretch.runs; left > 0; --left, ++run) {
      const uint64_t from = run->index - stretch.begin;
      if (width > 0 && from + run->count <= read->stored_size()) {
        elements.append(read->Element(from).data(), static_cast<size_t>(run->count) * width);
        continue;
      }
      for (uint64_t i = from; i < from + run->count; ++i) {
        (width > 0 ? elements : strings.emplace_back()) += read->Element(i);
      }
    }
  }
  if (is_pending) return Pending();
  const Shape flat{static_cast<int64_t>(plan.elements)};
  if (width == 0) return Tensor::OfStrings(flat, std::move(strings));
  return Tensor::OfFixedWidth(source.dtype(), flat, SharedBytes::Own(std::move(elements)));
}

}  // namespace loupe
