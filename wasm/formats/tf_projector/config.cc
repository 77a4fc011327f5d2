#include "formats/tf_projector/config.h"

#include <algorithm>
#include <cmath>

#include "base/proto_text.h"
#include "base/text.h"
#include "formats/tf_projector/config_paths.h"
#include "io/plain_text.h"

namespace loupe {
namespace {

Result<TextField> ReadProtoText(const File& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(file, kMaxConfigBytes));
  Result<TextField> message = ParseProtoText(text);
  if (message) return message;
  return Problem{"bad_config", file.path(), message.problem().offset, message.problem().message};
}

// Empty unless all are whole numbers that fit.
std::vector<uint64_t> SizesOf(const TextField& message, std::string_view name) {
  std::vector<uint64_t> sizes;
  for (const TextField* field : message.All(name)) {
    const double size = field->AsNumber().value_or(-1);
    if (!(size >= 0 && size <= UINT32_MAX) || size != std::floor(size)) return {};
    sizes.push_back(static_cast<uint64_t>(size));
  }
  return sizes;
}

class Resolver {
 public:
  Resolver(const File& config, const FilesByPath& files)
      : path_(config.path()), folder_(ParentOf(path_)), files_(files) {
    for (const auto& [path, file] : files) paths_.insert(path);
  }

  Result<ProjectorConfig> Resolve(const TextField& message) {
    const std::vector<const TextField*> blocks = message.All("embeddings");
    const auto needs_checkpoint = [](const TextField* block) {
      return block->Text("tensor_path").empty();
    };
    if (std::any_of(blocks.begin(), blocks.end(), needs_checkpoint)) {
      ASSIGN_OR_RETURN(std::optional<std::string> index,
                       Checkpoint(message.Text("model_checkpoint_path")));
      config_.checkpoint = std::move(index);
    }
    for (const TextField* block : blocks) config_.embeddings.push_back(Embedding(*block));
    return std::move(config_);
  }

 private:
  const Problem& Report(const char* code, std::string message) {
    return config_.problems.emplace_back(Problem{code, path_, 0, std::move(message)});
  }

  static std::string InQuotes(Bytes text) { return "'" + ToUtf8(text.substr(0, 300)) + "'"; }

  std::optional<std::string> Find(const std::string& written, const std::string& loss) {
    if (written.empty()) return std::nullopt;
    const std::optional<FoundPath> found = FindConfigPath(written, folder_, paths_);
    const std::string absent =
        "names " + InQuotes(written) + ", which is not in the opened folder. ";
    if (!found) {
      Report("missing_file", absent + loss);
      return std::nullopt;
    }
    if (found->is_guess) Report("moved_file", absent + InQuotes(found->path) + " is used for it.");
    return found->path;
  }

  ConfiguredEmbedding Embedding(const TextField& block) {
    const std::string vectors = block.Text("tensor_path");
    ConfiguredEmbedding embedding{
        ToUtf8(block.Text("tensor_name")),
        Find(vectors, "Open a folder that holds both to see these points."),
        SizesOf(block, "tensor_shape")};
    if (vectors.empty() && !config_.checkpoint) {
      embedding.problem =
          Report("missing_file", "takes the tensor " + InQuotes(embedding.name) +
                                     " from a checkpoint, but there is none in its folder or the "
                                     "one above. Set model_checkpoint_path, and open a folder "
                                     "that holds both.");
    } else if (!vectors.empty() && !embedding.vectors) {
      embedding.problem = config_.problems.back();
    }
    if (embedding.name.empty()) embedding.name = ToUtf8(vectors);
    if (vectors.empty() && config_.checkpoint.value_or("").ends_with(".h5")) {
      embedding.name = KerasKeyOf(embedding.name);
    }
    embedding.labels = Find(block.Text("metadata_path"), "The points have no labels.");
    if (const TextField* sprite = block.Find("sprite")) embedding.sprite = Sprite(*sprite);
    return embedding;
  }

  // Keras 3 lists its Embedding layers in order, all under one name that no file of its has.
  std::string KerasKeyOf(const std::string& name) {
    if (!name.starts_with("layer_with_weights-")) return name;
    const size_t number = keras_layers_++;
    return "layers/embedding" + (number > 0 ? "_" + std::to_string(number) : "") + "/vars/0";
  }

  std::optional<SpriteSheet> Sprite(const TextField& block) {
    const auto path = Find(block.Text("image_path"), "The points have no pictures.");
    if (!path) return std::nullopt;
    const std::vector<uint64_t> size = SizesOf(block, "single_image_dim");
    if (size.size() == 2 && size[0] > 0 && size[1] > 0) {
      return SpriteSheet{*path, static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1])};
    }
    Report("bad_config", "gives no width and height, as single_image_dim, for " + InQuotes(*path) +
                             ". The points have no pictures.");
    return std::nullopt;
  }

  Result<std::optional<std::string>> Checkpoint(const std::string& prefix) {
    if (!prefix.empty()) {
      auto named = Find(prefix + ".index", "The latest checkpoint near the config is tried.");
      if (named) return named;
    }
    for (const std::string& folder : CheckpointFoldersOf(folder_)) {
      if (const auto state = files_.find(folder + "checkpoint"); state != files_.end()) {
        const Result<TextField> message = ReadProtoText(*state->second);
        if (!message && IsPending(message.problem())) return Pending();
        const std::string latest = message ? message->Text("model_checkpoint_path") : "";
        if (const auto found = FindConfigPath(latest + ".index", folder, paths_)) {
          return std::optional(found->path);
        }
      }
      if (auto index = HighestIndexIn(folder)) return index;
    }
    return std::optional<std::string>();
  }

  std::optional<std::string> HighestIndexIn(const std::string& folder) const {
    std::optional<std::string> highest;
    for (const std::string& path : paths_) {
      if (!IsProjectorCheckpoint(path) || ParentOf(path) != folder) continue;
      if (!highest || NaturalKey(path) > NaturalKey(*highest)) highest = path;
    }
    return highest;
  }

  const std::string& path_;
  std::string_view folder_;
  const FilesByPath& files_;
  std::set<std::string> paths_;
  ProjectorConfig config_;
  size_t keras_layers_ = 0;
};

}  // namespace

Result<ProjectorConfig> ReadProjectorConfig(const File& config, const FilesByPath& files) {
  ASSIGN_OR_RETURN(const TextField message, ReadProtoText(config));
  return Resolver(config, files).Resolve(message);
}

}  // namespace loupe
