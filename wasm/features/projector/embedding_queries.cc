// The points of an embedding, which a projector's file or a checkpoint's tensor holds. A unit
// caches the last few that were prepared.
#include <list>
#include "base/text.h"
#include "features/checkpoints/lookup.h"
#include "features/projector/nearest.h"
#include "features/projector/pca.h"
#include "features/projector/point_layout.h"
#include "features/projector/vector_source.h"
#include "model/embedding/projector.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr int kPiecesPerStep = 16;
// Of the embeddings that are cached beside the latest.
constexpr size_t kMostOlder = 3;
constexpr uint64_t kMostOlderBytes = 256 << 20;
constexpr size_t kMostNeighbours = 1000;

struct MatrixEntry {
  std::string key;
  Shape shape;
  std::string id;  // As CheckpointTree::IdOf() gives it.
  std::string path;
  TensorRole role = TensorRole::kParameter;
  LOUPE_FIELDS(MatrixEntry, key, shape, id, path, role)
};

Result<std::vector<MatrixEntry>> Matrices(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  std::vector<MatrixEntry> matrices;
  for (const WeightEntry& entry : tree->weights().entries) {
    if (entry.shape.size() == 2 && std::min(entry.shape[0], entry.shape[1]) >= 2 &&
        InfoOf(entry.dtype).kind == DTypeKind::kFloat) {
      const TensorLabel& label = tree->LabelOf(entry);
      matrices.push_back(
          {ToUtf8(entry.key), entry.shape, tree->IdOf(label.item), label.path, label.role});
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

  uint64_t bytes() const { return uint64_t{vectors.size()} * vectors.stride() * sizeof(float); }
};

// Configs name a tensor by its key, by its object's path, or as its variable does: "weights:0".
Result<const WeightEntry*> TensorNamed(const Weights& weights, const std::string& name) {
  const std::string bare = name.substr(0, name.size() - (name.ends_with(":0") ? 2 : 0));
  for (const std::string& key : {name, bare, bare + std::string(kVariableSuffix)}) {
    if (Result<const WeightEntry*> entry = EntryOf(weights, key)) return entry;
  }
  std::vector<std::string> keys;
  for (const ObjectNode& node : weights.nodes) {
    for (const ObjectNode::Attribute& attribute : node.attributes) {
      if (attribute.full_name == bare) keys.push_back(attribute.key);
    }
  }
  if (keys.size() == 1) return EntryOf(weights, keys[0]);
  return Problem{"bad_embedding", weights.path, 0,
                 "has no tensor " + Quoted(name) +
                     ". Set tensor_name to one of its keys, or choose a tensor from the list."};
}

std::optional<Problem> OpenTensor(const Scope& scope, Embedding& embedding) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  embedding.path = weights->path;
  ASSIGN_OR_RETURN(const WeightEntry* found, TensorNamed(*weights, embedding.source.name));
  const WeightEntry& entry = *found;
  if (entry.problem) return entry.problem;
  if (entry.shape.size() != 2 || !InfoOf(entry.dtype).is_real()) {
    return Problem{.code = "bad_embedding",
                   .message = "tensor " + Quoted(entry.key) + " is " + entry.dtype_name() + " " +
                              FormatShape(entry.shape) + ", and not a matrix of real numbers."};
  }
  if (auto problem = CheckEmbeddingSize(entry.shape[0], entry.shape[1])) return problem;
  const auto read = [weights, &entry](uint64_t first, size_t count) -> Result<SharedBytes> {
    ASSIGN_OR_RETURN(const Tensor tensor, weights->ReadElements(entry, first, count));
    return ElementBytesOf(tensor);
  };
  embedding.key = ToUtf8(entry.key);
  embedding.reader = MatrixSource(entry.dtype, entry.shape[0], entry.shape[1], read);
  return std::nullopt;
}

std::optional<Problem> OpenFile(const Scope& scope, Embedding& embedding) {
  ASSIGN_OR_RETURN(const Projector* projector, scope.projector());
  embedding.path = embedding.source.name;
  ASSIGN_OR_RETURN(embedding.reader,
                   FileSource(*projector->files.at(embedding.path), embedding.source.shape));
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

// Points with their principal components. Two that differ only in `normalises` share the points.
struct Projection {
  std::shared_ptr<const Embedding> embedding;
  std::unique_ptr<Pca> pca;
};

// The latest first.
std::list<Projection>& ProjectionsOf(const Scope& scope) {
  auto& cached = scope.Cached<std::list<Projection>>();
  return cached ? *cached : cached.emplace();
}

void Keep(const Scope& scope, Projection latest) {
  std::list<Projection>& projections = ProjectionsOf(scope);
  uint64_t bytes = 0;
  size_t count = 0;
  projections.remove_if([&](const Projection& older) {
    if (older.embedding != latest.embedding) bytes += older.embedding->bytes();
    return ++count > kMostOlder || bytes > kMostOlderBytes;
  });
  projections.push_front(std::move(latest));
}

// Null if others have taken its place, or a file has grown.
const Projection* Prepared(const Scope& scope, const EmbeddingRequest& request) {
  for (const Projection& projection : ProjectionsOf(scope)) {
    if (projection.embedding->source.Fields() == request.source.Fields() &&
        projection.pca->normalises() == request.normalises) {
      return &projection;
    }
  }
  return nullptr;
}

EmbeddingFacts FactsOf(const Projection& projection) {
  const Vectors& vectors = projection.embedding->vectors;
  return {projection.embedding->key,
          static_cast<uint32_t>(vectors.size()),
          static_cast<uint32_t>(vectors.dimensions()),
          static_cast<uint32_t>(vectors.size() - vectors.sound_count()),
          projection.pca->shares(),
          projection.pca->has_converged()};
}

struct EmbeddingStep {
  bool is_reading = false;  // Or else finding the components. The job's progress is that of either.
  std::optional<EmbeddingFacts> facts;  // With the last step.
  LOUPE_FIELDS(EmbeddingStep, is_reading, facts)
};

// Reads the points, unless they are cached, and finds their components.
class PreparingJob final : public Job<EmbeddingStep> {
 public:
  PreparingJob(const Scope& scope, const EmbeddingRequest& request)
      : scope_(scope), request_(request) {
    reading_->source = request.source;
    if (const Projection* other = Prepared(scope, {request.source, !request.normalises})) {
      projection_.embedding = other->embedding;
    }
  }

  Result<JobStep<EmbeddingStep>> Step() override {
    if (const Projection* ready = Prepared(scope_, request_)) {
      return JobStep<EmbeddingStep>{{false, FactsOf(*ready)}, 1, true};
    }
    if (!projection_.embedding) {
      if (std::optional<Problem> problem = ReadOn(scope_, *reading_)) {
        if (problem->path.empty()) problem->path = reading_->path;
        return *problem;
      }
      const double progress = reading_->reader->progress();
      if (progress < 1) return JobStep<EmbeddingStep>{{true}, progress};
      projection_.embedding = reading_;
    }
    std::unique_ptr<Pca>& pca = projection_.pca;
    if (!pca) pca = std::make_unique<Pca>(projection_.embedding->vectors, request_.normalises);
    pca->Advance();
    if (!pca->is_done()) return JobStep<EmbeddingStep>{{}, pca->progress()};
    JobStep<EmbeddingStep> last{{false, FactsOf(projection_)}, 1, true};
    Keep(scope_, std::move(projection_));
    return last;
  }

  uint64_t held_bytes() const override { return reading_->bytes(); }

 private:
  Scope scope_;
  EmbeddingRequest request_;
  std::shared_ptr<Embedding> reading_ = std::make_shared<Embedding>();
  Projection projection_;
};

NewJob<EmbeddingStep> BeginPreparing(const Scope& scope, const EmbeddingRequest& request) {
  return {std::make_unique<PreparingJob>(scope, request)};
}

Problem NotPrepared() { return {.code = "not_prepared", .message = "The points are not read."}; }

Uint8Array BytesOfPlaces(const std::vector<float>& places) {
  return {{reinterpret_cast<const char*>(places.data()), places.size() * sizeof(float)}};
}

struct PlacesRequest {
  EmbeddingRequest of;
  std::vector<uint32_t> components;
  LOUPE_FIELDS(PlacesRequest, of, components)
};

// Three float32 for each point, as Pca::Project() gives them.
Result<Uint8Array> Places(const Scope& scope, const PlacesRequest& request) {
  const Projection* projection = Prepared(scope, request.of);
  if (projection == nullptr) return NotPrepared();
  return BytesOfPlaces(projection->pca->Project(request.components));
}

struct PointLayoutRequest {
  EmbeddingRequest of;
  LayoutSettings settings;
  LOUPE_FIELDS(PointLayoutRequest, of, settings)
};

struct LayoutStep {
  bool is_moving = false;  // Or else finding neighbours. The job's progress is that of either.
  bool is_exact = true;    // Whether they were sought among all the points.
  Uint8Array places;       // As Places() gives them. Now and then, and with the last step.
  LOUPE_FIELDS(LayoutStep, is_moving, is_exact, places)
};

class LayoutJob final : public Job<LayoutStep> {
 public:
  LayoutJob(const Projection& projection, LayoutSettings settings)
      : embedding_(projection.embedding),
        layout_(embedding_->vectors, projection.pca->normalises(), settings,
                projection.pca->Project(std::vector<uint32_t>{0, 1, 2})) {}

  Result<JobStep<LayoutStep>> Step() override {
    constexpr double kProgressPerPicture = 0.05;  // Each may have to cross a slow connection.
    layout_.Advance();
    const double progress = layout_.progress();
    LayoutStep step{layout_.is_moving(),
                    embedding_->vectors.sound_count() <= NeighbourGraph::kMostExact};
    if (layout_.is_done() || (step.is_moving && progress >= pictured_ + kProgressPerPicture)) {
      pictured_ = progress;
      step.places = BytesOfPlaces(layout_.Picture());
    }
    return JobStep<LayoutStep>{std::move(step), progress, layout_.is_done()};
  }

  uint64_t held_bytes() const override {
    constexpr uint64_t kMostBytesPerPoint = 2048;
    return embedding_->bytes() + embedding_->vectors.size() * kMostBytesPerPoint;
  }

 private:
  std::shared_ptr<const Embedding> embedding_;
  PointLayout layout_;
  double pictured_ = 0;
};

NewJob<LayoutStep> BeginLayout(const Scope& scope, const PointLayoutRequest& request) {
  const Projection* projection = Prepared(scope, request.of);
  if (projection == nullptr) return NotPrepared();
  const size_t points = projection->embedding->vectors.sound_count();
  if (points > kMaxLaidOutPoints) {
    return Problem{.code = "too_large",
                   .message = "UMAP and t-SNE take up to " + WithCommas(kMaxLaidOutPoints) +
                              " points, and this embedding has " + WithCommas(points) +
                              ". PCA takes them all."};
  }
  return {std::make_unique<LayoutJob>(*projection, request.settings)};
}

struct NearestRequest {
  EmbeddingRequest of;
  uint32_t point = 0;
  PointMetric metric = PointMetric::kCosine;
  uint32_t count = 20;
  LOUPE_FIELDS(NearestRequest, of, point, metric, count)
};

Result<std::vector<NearPoint>> Nearest(const Scope& scope, const NearestRequest& request) {
  const Projection* projection = Prepared(scope, request.of);
  if (projection == nullptr) return NotPrepared();
  const Vectors& vectors = projection->embedding->vectors;
  return FindNearest(vectors, Scope::Checked(request.point, vectors.size(), "point"),
                     request.metric, std::min<size_t>(request.count, kMostNeighbours),
                     request.of.normalises);
}

Result<Nothing> Release(const Scope& scope, const Nothing& /*arguments*/) {
  ProjectionsOf(scope).clear();
  return Nothing{};
}

const QueryGroup kEmbeddingQueries([](QueryTable& table) {
  table.Add("embedding.matrices", Matrices, kForPages);
  table.AddJob("embedding.prepare", BeginPreparing, kForPages);
  table.Add("embedding.places", Places, kForPages);
  table.AddJob("embedding.lay_out", BeginLayout, kForPages);
  table.Add("embedding.nearest", Nearest, kForPages);
  table.Add("embedding.release", Release, kForPages);
});

}  // namespace
}  // namespace loupe
