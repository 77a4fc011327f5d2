#include "formats/tf_bundle/checkpoint.h"

#include <algorithm>
#include <cmath>

#include "base/download_mark.h"
#include "base/proto_text.h"
#include "formats/tf_bundle/stored_objects.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

constexpr uint64_t kMaxStateBytes = 16 << 20;

// The state file's paths may be those of another machine, and of Windows.
Bytes LastPart(Bytes path) { return path.substr(path.find_last_of("/\\") + 1); }

Result<SeriesPlace> ReadPlace(const File& state, Bytes index_path) {
  const auto unusable = [&state](uint64_t offset, const std::string& why) {
    return Problem{"bad_state_file", state.path(), offset,
                   why + " The order of the checkpoints is taken from their names."};
  };
  if (state.size() == 0) return SeriesPlace{};
  if (state.size() > kMaxStateBytes) return unusable(0, "this is too large for a state file.");
  ASSIGN_OR_RETURN(const SharedBytes bytes, state.Read(0, static_cast<size_t>(state.size())));
  if (auto stub = StubFileProblem(state.path(), bytes.bytes)) return *stub;
  const Result<TextField> text = ParseProtoText(bytes.bytes);
  if (!text) return unusable(text.problem().offset, text.problem().message);

  const Bytes name = LastPart(index_path.substr(0, index_path.rfind('.')));
  const auto is_it = [name, plain = WithoutDownloadMark(name)](Bytes path) {
    return LastPart(path) == name || LastPart(path) == plain;
  };
  SeriesPlace place{is_it(text->Text("model_checkpoint_path"))};
  const auto paths = text->All("all_model_checkpoint_paths");
  const auto times = text->All("all_model_checkpoint_timestamps");
  for (uint32_t i = 0; i < paths.size(); ++i) {
    if (!is_it(paths[i]->value)) continue;
    place.position = i;
    const auto time = times.size() == paths.size() ? times[i]->AsNumber() : std::nullopt;
    if (time && std::isfinite(*time)) place.saved_at = time;
  }
  return place;
}

Result<ObjectNodes> ReadObjectGraph(const Bundle& bundle, const BundleEntry& entry) {
  if (entry.dtype != DType::kString || entry.elements != 1) {
    return Problem{"bad_object_graph", bundle.path, 0,
                   "the object graph is not one string. Tensors are listed by their keys."};
  }
  ASSIGN_OR_RETURN(const Tensor tensor, bundle.ReadWhole(entry));
  Result<ObjectNodes> nodes = ParseObjectGraph(tensor.Element(0));
  if (nodes) return nodes;
  Problem problem = nodes.problem();
  problem.path = entry.pieces[0].file->path();
  problem.offset = entry.pieces[0].offset;
  return problem;
}

}  // namespace

Result<std::unique_ptr<Weights>> OpenCheckpoint(const std::vector<const File*>& files) {
  const File& index = *files.front();
  if (!WithoutDownloadMark(index.path()).ends_with(".index")) {
    return Problem{"missing_file", index.path(), 0, "the index of its checkpoint cannot be read."};
  }
  const bool has_state = LastPart(WithoutDownloadMark(files.back()->path())) == "checkpoint";
  const Result<SeriesPlace> place =
      has_state ? ReadPlace(*files.back(), index.path()) : SeriesPlace{};
  ASSIGN_OR_RETURN(std::unique_ptr<Bundle> bundle, OpenBundle(index, files));
  if (!place && IsPending(place.problem())) return Pending();
  place ? void(bundle->place = *place) : bundle->problems.push_back(place.problem());

  const WeightEntry* entry = bundle->Find(kObjectGraphKey);
  if (entry == nullptr || entry->problem) return {std::move(bundle)};
  if (Result<ObjectNodes> nodes = ReadObjectGraph(*bundle, AsStored(*entry))) {
    bundle->nodes = std::move(*nodes);
    bundle->routes = FindRoutes(bundle->nodes);
    FindOwners(bundle->nodes, bundle->stored);
  } else if (IsPending(nodes.problem())) {
    return Pending();
  } else {
    bundle->problems.push_back(nodes.problem());
  }
  return {std::move(bundle)};
}

}  // namespace loupe
