// The points of an embedding, which a projector's file or a checkpoint's tensor holds. A unit keeps
// one embedding in memory at a time.
#include "api/open_checkpoint.h"
#include "api/open_projector.h"
#include "api/query.h"
#include "base/text.h"
#include "checkpoint/read_tensor.h"
#include "projector/nearest.h"
#include "projector/pca.h"
#include "projector/vector_source.h"

namespace loupe {
namespace {

constexpr int kPiecesPerStep = 16;
constexpr size_t kMostNeighbours = 1000;

struct MatrixEntry {
  std::string key;
  Shape shape;
  LOUPE_FIELDS(MatrixEntry, key, shape)
};

Result<std::vector<MatrixEntry>> Matrices(const Scope& scope, const Nothing& /*arguments*/) {
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  std::vector<MatrixEntry> matrices;
  for (const BundleEntry& entry : (*checkpoint)->bundle.entries) {
    if (entry.shape.size() == 2 && std::min(entry.shape[0], entry.shape[1]) >= 2 &&
        InfoOf(entry.dtype).kind == DTypeKind::kFloat) {
      matrices.push_back({ToUtf8(entry.key), entry.shape});
    }
  }
  return matrices;
}

struct EmbeddingSource {
  std::string name;             // A tensor of a checkpoint, or the path of a projector's file.
  std::vector<uint64_t> shape;  // As the config states it.
  LOUPE_FIELDS(EmbeddingSource, name, shape)
};

struct Embedding {
  EmbeddingSource source;
  std::string path;  // For problems.
  std::optional<std::string> key;
  std::unique_ptr<VectorSource> reader;
  int pieces_of_step = 0;
  Vectors vectors;
  std::optional<Pca> pca;
};

// Configs name a tensor by its key, by its object's path, or as its variable does: "weights:0".
Result<const BundleEntry*> TensorNamed(const Checkpoint& checkpoint, const std::string& name) {
  const std::string bare = name.substr(0, name.size() - (name.ends_with(":0") ? 2 : 0));
  for (const std::string& key : {name, bare, bare + "/.ATTRIBUTES/VARIABLE_VALUE"}) {
    if (Result<const BundleEntry*> entry = EntryOf(checkpoint, key)) return entry;
  }
  std::vector<std::string> keys;
  for (const ObjectNode& node : checkpoint.nodes) {
    for (const ObjectNode::Attribute& attribute : node.attributes) {
      if (attribute.full_name == bare) keys.push_back(attribute.key);
    }
  }
  if (keys.size() == 1) return EntryOf(checkpoint, keys[0]);
  return Problem{"bad_embedding", checkpoint.bundle.index->path(), 0,
                 "has no tensor " + Quoted(name) +
                     ". Set tensor_name to one of its keys, or choose a tensor from the list."};
}

std::optional<Problem> OpenTensor(const Scope& scope, Embedding& embedding) {
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  const Bundle& bundle = (*checkpoint)->bundle;
  embedding.path = bundle.index->path();
  const Result<const BundleEntry*> found = TensorNamed(**checkpoint, embedding.source.name);
  if (!found) return found.problem();
  const BundleEntry& entry = **found;
  if (entry.problem) return entry.problem;
  if (entry.shape.size() != 2 || !InfoOf(entry.dtype).is_real()) {
    return Problem{.code = "bad_embedding",
                   .message = "tensor " + Quoted(entry.key) + " is " + NameOf(entry.dtype) + " " +
                              FormatShape(entry.shape) + ", and not a matrix of real numbers."};
  }
  if (auto problem = CheckEmbeddingSize(entry.shape[0], entry.shape[1])) return problem;
  const auto read = [&bundle, &entry](uint64_t first, size_t count) -> Result<SharedBytes> {
    const Result<Tensor> tensor = ReadElements(bundle, entry, first, count);
    if (!tensor) return tensor.problem();
    return SharedBytes{Bytes(tensor->Element(0).data(), count * tensor->info().bytes),
                       std::make_shared<Tensor>(*tensor)};
  };
  embedding.key = ToUtf8(entry.key);
  embedding.reader = MatrixSource(entry.dtype, entry.shape[0], entry.shape[1], read);
  return std::nullopt;
}

std::optional<Problem> OpenFile(const Scope& scope, Embedding& embedding) {
  const Result<const OpenProjector*> projector = ProjectorOf(scope.unit());
  if (!projector) return projector.problem();
  embedding.path = embedding.source.name;
  auto reader = FileSource(*(*projector)->files.at(embedding.path), embedding.source.shape);
  if (!reader) return reader.problem();
  embedding.reader = std::move(*reader);
  return std::nullopt;
}

std::optional<Problem> ReadOn(const Scope& scope, Embedding& embedding) {
  if (!embedding.reader) {
    const bool is_file = scope.unit().plan().kind == UnitKind::kProjector;
    auto problem = is_file ? OpenFile(scope, embedding) : OpenTensor(scope, embedding);
    if (problem) return problem;
  }
  for (; embedding.reader->progress() < 1; ++embedding.pieces_of_step) {
    if (embedding.pieces_of_step == kPiecesPerStep) {
      embedding.pieces_of_step = 0;
      return std::nullopt;
    }
    if (auto problem = embedding.reader->Advance(embedding.vectors)) return problem;
  }
  if (embedding.vectors.sound_count() > 0) return std::nullopt;
  return Problem{.code = "bad_embedding",
                 .message = embedding.vectors.size() == 0
                                ? "the embedding has no points."
                                : "every point of the embedding holds a NaN or an infinity."};
}

struct EmbeddingRequest {
  EmbeddingSource source;
  bool normalises = false;
  LOUPE_FIELDS(EmbeddingRequest, source, normalises)
};

struct EmbeddingFacts {
  std::optional<std::string> key;  // Of a checkpoint's tensor.
  uint32_t points = 0;
  uint32_t dimensions = 0;
  uint32_t non_finite = 0;     // Points that are left out.
  std::vector<double> shares;  // Of the variance, by component.
  bool has_converged = true;
  LOUPE_FIELDS(EmbeddingFacts, key, points, dimensions, non_finite, shares, has_converged)
};

struct EmbeddingStep {
  bool is_reading = false;  // Or else finding the components.
  double progress = 0;      // Of either.
  std::optional<EmbeddingFacts> facts;
  LOUPE_FIELDS(EmbeddingStep, is_reading, progress, facts)
};

// Ask again until the reply has facts.
Result<EmbeddingStep> Prepare(const Scope& scope, const EmbeddingRequest& request) {
  std::optional<Embedding>& kept = scope.unit().Kept<Embedding>();
  if (!kept || kept->source.Fields() != request.source.Fields()) {
    kept.emplace().source = request.source;
  }
  if (std::optional<Problem> problem = ReadOn(scope, *kept)) {
    if (problem->path.empty()) problem->path = kept->path;
    if (!IsPending(*problem)) kept.reset();
    return *problem;
  }
  if (kept->reader->progress() < 1) return EmbeddingStep{true, kept->reader->progress()};

  const Vectors& vectors = kept->vectors;
  std::optional<Pca>& pca = kept->pca;
  if (!pca || pca->normalises() != request.normalises) pca.emplace(vectors, request.normalises);
  pca->Advance();
  EmbeddingStep step{false, pca->progress()};
  if (!pca->is_done()) return step;
  step.facts = {kept->key,
                static_cast<uint32_t>(vectors.size()),
                static_cast<uint32_t>(vectors.dimensions()),
                static_cast<uint32_t>(vectors.size() - vectors.sound_count()),
                pca->shares(),
                pca->has_converged()};
  return step;
}

// Null if another has taken its place, or a file has grown.
const Embedding* Prepared(const Scope& scope, const EmbeddingRequest& request) {
  const std::optional<Embedding>& kept = scope.unit().Kept<Embedding>();
  const bool is_prepared = kept && kept->source.Fields() == request.source.Fields() && kept->pca &&
                           kept->pca->is_done() && kept->pca->normalises() == request.normalises;
  return is_prepared ? &*kept : nullptr;
}

Problem NotPrepared() { return {.code = "not_prepared", .message = "The points are not read."}; }

struct PlacesRequest {
  EmbeddingRequest of;
  std::vector<uint32_t> components;
  LOUPE_FIELDS(PlacesRequest, of, components)
};

// Three float32 for each point, as Pca::Project() gives them.
Result<Uint8Array> Places(const Scope& scope, const PlacesRequest& request) {
  const Embedding* embedding = Prepared(scope, request.of);
  if (embedding == nullptr) return NotPrepared();
  const std::vector<float> places = embedding->pca->Project(request.components);
  return Uint8Array{{reinterpret_cast<const char*>(places.data()), places.size() * sizeof(float)}};
}

struct NearestRequest {
  EmbeddingRequest of;
  uint32_t point = 0;
  PointMetric metric = PointMetric::kCosine;
  uint32_t count = 20;
  LOUPE_FIELDS(NearestRequest, of, point, metric, count)
};

Result<std::vector<NearPoint>> Nearest(const Scope& scope, const NearestRequest& request) {
  const Embedding* embedding = Prepared(scope, request.of);
  if (embedding == nullptr) return NotPrepared();
  const Vectors& vectors = embedding->vectors;
  return FindNearest(vectors, Scope::Checked(request.point, vectors.size(), "point"),
                     request.metric, std::min<size_t>(request.count, kMostNeighbours));
}

Result<Nothing> Release(const Scope& scope, const Nothing& /*arguments*/) {
  scope.unit().Kept<Embedding>().reset();
  return Nothing{};
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("embedding.matrices", Matrices);
  table.Add("embedding.prepare", Prepare);
  table.Add("embedding.places", Places);
  table.Add("embedding.nearest", Nearest);
  table.Add("embedding.release", Release);
});

}  // namespace
}  // namespace loupe
