#include "features/projector/vector_source.h"

#include <algorithm>
#include <utility>

#include "base/decimal.h"
#include "base/text.h"
#include "io/plain_text.h"
#include "io/stub_file.h"
#include "model/tensor/floats.h"

namespace loupe {
namespace {

constexpr size_t kPieceBytes = 512 << 10;
constexpr size_t kMostLineBytes = 64 * kMaxEmbeddingDimensions;

class MatrixRows final : public VectorSource {
 public:
  MatrixRows(DType dtype, size_t points, size_t dimensions, ElementReader read)
      : dtype_(dtype), points_(points), row_(dimensions), read_(std::move(read)) {}

  std::optional<Problem> Advance(Vectors& vectors) override {
    const size_t row_bytes = row_.size() * InfoOf(dtype_).bytes;
    const size_t count = std::min(kPieceBytes / row_bytes + 1, points_ - done_);
    ASSIGN_OR_RETURN(const SharedBytes piece,
                     read_(uint64_t{done_} * row_.size(), count * row_.size()));
    if (done_ == 0) vectors = Vectors(row_.size());
    for (size_t i = 0; i < count; ++i) {
      ToFloats(dtype_, piece.bytes.data() + i * row_bytes, row_);
      vectors.Append(row_);
    }
    done_ += count;
    return std::nullopt;
  }

  double progress() const override {
    return points_ == 0 || row_.empty() ? 1 : static_cast<double>(done_) / points_;
  }

 private:
  DType dtype_;
  size_t points_;
  size_t done_ = 0;
  std::vector<float> row_;
  ElementReader read_;
};

class Lines final : public VectorSource {
 public:
  explicit Lines(const File& file) : file_(file) {}

  std::optional<Problem> Advance(Vectors& vectors) override {
    const auto size = static_cast<size_t>(std::min<uint64_t>(kPieceBytes, file_.size() - offset_));
    ASSIGN_OR_RETURN(const SharedBytes piece, file_.Read(offset_, size));
    if (auto stub = offset_ == 0 ? StubFileProblem(file_.path(), piece.bytes) : std::nullopt) {
      return stub;
    }
    size_t searched = text_.size();
    decoder_.Append(piece.bytes, text_);
    offset_ += size;
    if (offset_ == file_.size()) text_ += '\n';
    size_t start = 0;
    for (size_t end = 0; (end = text_.find('\n', searched)) != std::string::npos; ++line_) {
      if (auto problem = TakeLine(Bytes(text_).substr(start, end - start), vectors)) return problem;
      start = searched = end + 1;
    }
    text_.erase(0, start);
    if (text_.size() <= kMostLineBytes) return std::nullopt;
    return Wrong("is longer than " + Counted(kMostLineBytes, "byte") + ".");
  }

  double progress() const override {
    return file_.size() == 0 ? 1 : static_cast<double>(offset_) / static_cast<double>(file_.size());
  }

 private:
  std::optional<Problem> TakeLine(Bytes line, Vectors& vectors) {
    row_.clear();
    if (const auto word = ParseNumbers(line, row_)) {
      return Wrong("has '" + ToUtf8(word->substr(0, 40)) + "', which is not a number.");
    }
    if (row_.empty()) return std::nullopt;
    if (auto problem = CheckEmbeddingSize(vectors.size() + 1, row_.size())) return problem;
    if (vectors.size() == 0) vectors = Vectors(row_.size());
    if (row_.size() != vectors.dimensions()) {
      return Wrong("has " + Counted(row_.size(), "number") + ", but those before it have " +
                   WithCommas(vectors.dimensions()) + ".");
    }
    vectors.Append(row_);
    return std::nullopt;
  }

  Problem Wrong(const std::string& what) const {
    return {"bad_embedding", file_.path(), 0,
            "line " + WithCommas(line_) + " " + what +
                " Write one point to a line, as numbers with decimal points and tabs between "
                "them, and no header."};
  }

  const File& file_;
  uint64_t offset_ = 0;
  uint64_t line_ = 1;
  TextDecoder decoder_;
  std::string text_;  // What has been read of the next line.
  std::vector<float> row_;
};

bool IsText(Bytes head) {
  if (head.starts_with("\xEF\xBB\xBF")) return true;
  return IsUtf8(head.substr(0, head.rfind('\t'))) &&
         std::none_of(head.begin(), head.end(), [](char character) {
           return character >= 0 && character < ' ' && !std::isspace(character);
         });
}

bool StartsWithNumbers(Bytes head) {
  std::string text;
  TextDecoder().Append(head, text);
  return text.find_first_not_of("0123456789+-.eEnaifNAIFty\" \t\n") == std::string::npos;
}

}  // namespace

std::unique_ptr<VectorSource> MatrixSource(DType dtype, size_t points, size_t dimensions,
                                           ElementReader read) {
  return std::make_unique<MatrixRows>(dtype, points, dimensions, std::move(read));
}

Result<std::unique_ptr<VectorSource>> FileSource(const File& file,
                                                 const std::vector<uint64_t>& shape) {
  using Source = std::unique_ptr<VectorSource>;
  if (file.size() == 0) return Source(std::make_unique<Lines>(file));
  ASSIGN_OR_RETURN(const SharedBytes head,
                   file.Read(0, static_cast<size_t>(std::min<uint64_t>(file.size(), 1024))));
  if (StartsWithNumbers(head.bytes)) return Source(std::make_unique<Lines>(file));

  std::string cause = "the config gives no tensor_shape of two dimensions";
  if (shape.size() == 2) {
    if (auto problem = CheckEmbeddingSize(shape[0], shape[1])) return *problem;
    const uint64_t bytes = shape[0] * shape[1] * sizeof(float);
    if (bytes == file.size()) {
      return MatrixSource(DType::kFloat32, shape[0], shape[1],
                          [&file](uint64_t first, size_t count) {
                            return file.Read(first * sizeof(float), count * sizeof(float));
                          });
    }
    cause = "its tensor_shape needs " + Counted(bytes, "byte") + " where it has " +
            WithCommas(file.size());
  }
  // The reader of lines can say what is wrong with text.
  if (IsText(head.bytes) || TextDecoder::IsUtf16(head.bytes)) {
    return Source(std::make_unique<Lines>(file));
  }
  return Problem{"bad_embedding", file.path(), 0,
                 "is not text, and cannot be read as raw float32, since " + cause + "."};
}

}  // namespace loupe
