#include "features/checkpoints/bundle_copy.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/sort.h"
#include "formats/tf_bundle/bundle_writer.h"

namespace loupe {
namespace {

std::optional<Problem> WhyNotCopied(const Weights& weights, const Remainder& remainder) {
  const auto refuse = [&weights](const std::string& message) {
    return Problem{"not_rewritable", weights.path, 0,
                   message + " Its tensors can still be saved as .npz or safetensors."};
  };
  if (!CanCopyAsBundle(weights)) return refuse("only a TensorFlow checkpoint can be extracted.");
  const auto& bundle = static_cast<const Bundle&>(weights);
  if (bundle.why_incomplete)
    return refuse(*bundle.why_incomplete + ", so a copy could lack tensors.");
  if (bundle.is_big_endian) return refuse("a big-endian checkpoint cannot be rewritten.");
  if (const WeightEntry* graph = bundle.Find(kObjectGraphKey); graph && bundle.nodes.empty()) {
    if (graph->problem) return graph->problem;
    return refuse("the object graph cannot be read, so it cannot be rewritten.");
  }
  if (remainder.unsafe) return remainder.unsafe;
  for (const KeptTensor& tensor : remainder.tensors) {
    if (tensor.entry->problem) return tensor.entry->problem;
  }
  return std::nullopt;
}

BundleEntry AddGraph(const std::string& message, BundleLayout& layout) {
  Checksum sum;
  layout.graph = StringHead(std::array<uint64_t, 1>{message.size()}, sum) + message;
  sum.Add(message);
  const StoredPiece piece{
      .offset = layout.data_bytes, .size = layout.graph.size(), .checksum = sum.masked()};
  layout.data_bytes += piece.size;
  return {{std::string(kObjectGraphKey), DType::kString}, /*is_sliced=*/false, {piece}};
}

}  // namespace

bool CanCopyAsBundle(const Weights& weights) {
  return dynamic_cast<const Bundle*>(&weights) != nullptr;
}

Result<BundleLayout> LayOutBundle(const Weights& weights, const Remainder& remainder) {
  if (auto problem = WhyNotCopied(weights, remainder)) return *problem;
  std::vector<BundleEntry> entries;
  // Shard, offset, entry and piece: the source is then read from front to back.
  std::vector<std::array<uint64_t, 4>> order;
  for (const KeptTensor& tensor : remainder.tensors) {
    const std::vector<StoredPiece>& pieces = AsStored(*tensor.entry).pieces;
    for (size_t i = 0; i < pieces.size(); ++i) {
      order.push_back({pieces[i].shard, pieces[i].offset, entries.size(), i});
    }
    entries.emplace_back(AsStored(*tensor.entry)).key = tensor.key;
  }
  Sort(order);
  BundleLayout layout{&static_cast<const Bundle&>(weights)};
  for (const auto& place : order) {
    const auto entry = static_cast<size_t>(place[2]);
    const auto piece = static_cast<size_t>(place[3]);
    const BundleEntry* source = &AsStored(*remainder.tensors[entry].entry);
    layout.sources.push_back({source, &source->pieces[piece]});
    entries[entry].pieces[piece].offset = layout.data_bytes;
    layout.data_bytes += source->pieces[piece].size;
  }
  if (remainder.graph) entries.push_back(AddGraph(*remainder.graph, layout));
  Result<std::string> index = WriteIndex(entries);
  if (!index) {
    return Problem{index.problem().code, weights.path, 0, index.problem().message};
  }
  layout.index = std::move(*index);
  return layout;
}

Result<bool> BundleCopy::Step(std::string& out) {
  if (next_ >= layout_.sources.size()) {
    out += next_++ == layout_.sources.size() ? layout_.graph : layout_.index;
    return true;
  }
  if (!reader_) {
    reader_.emplace(*layout_.bundle, *layout_.sources[next_].entry, *layout_.sources[next_].piece);
  }
  ASSIGN_OR_RETURN(const SharedBytes block, reader_->Next(kOutputBlockBytes));
  out += block.bytes;
  if (!reader_->done()) return false;
  if (auto problem = reader_->Verdict()) return *problem;
  reader_.reset();
  ++next_;
  return false;
}

}  // namespace loupe
