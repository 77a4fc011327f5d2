// With few dimensions, one pass over the points builds their covariance, and the solver works on
// that. With many, it would cost too much, so each of the solver's questions takes a pass.
#include "features/projector/pca.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "features/projector/products.h"

namespace loupe {
namespace {

constexpr size_t kMostCovarianceDimensions = 768;
constexpr size_t kMostCovarianceRounds = 400;
constexpr size_t kMostPasses = 80;
constexpr size_t kTileRows = 64;
constexpr uint64_t kProductsPerStep = uint64_t{1} << 28;
constexpr size_t kBlock = EigenSolver::kBlock;

}  // namespace

Pca::Pca(const Vectors& vectors, bool normalises)
    : vectors_(vectors),
      normalises_(normalises),
      stride_(vectors.stride()),
      solver_(vectors.dimensions(), std::min(vectors.dimensions(), kMostComponents)),
      centre_(stride_),
      tile_(kTileRows * stride_) {
  double longest = 0;
  for (size_t i = 0; i < vectors.size(); ++i) longest = std::max(longest, vectors.length(i));
  if (longest > 0) scale_ = 1 / longest;
}

void Pca::Advance() {
  for (uint64_t products = 0; products < kProductsPerStep && !is_done();) {
    const size_t end = std::min(next_point_ + kTileRows, vectors_.size());
    TakeTile(next_point_, end);
    products += uint64_t{kTileRows} * stride_ * (stage_ == Stage::kCovariance ? stride_ / 2 : 16);
    next_point_ = end % vectors_.size();
    if (next_point_ == 0) EndPass();
  }
}

double Pca::progress() const {
  const double of_pass = static_cast<double>(next_point_) / static_cast<double>(vectors_.size());
  if (stage_ == Stage::kCentring) return 0;
  if (stage_ == Stage::kCovariance) return of_pass;
  if (stage_ == Stage::kMultiplying) return (static_cast<double>(passes_) + of_pass) / kMostPasses;
  return 1;
}

double Pca::FactorOf(size_t point) const {
  if (!normalises_) return scale_;
  return vectors_.length(point) > 0 ? 1 / vectors_.length(point) : 0;
}

// Returns the number of rows. A point that is not sound becomes zeros, which add nothing.
size_t Pca::FillTile(size_t first, size_t end) {
  for (size_t point = first; point < end; ++point) {
    float* const row = &tile_[(point - first) * stride_];
    if (vectors_.is_sound(point)) {
      ScaleAndCentre(vectors_.row(point), FactorOf(point), centre_.data(), stride_, row);
    } else {
      std::fill_n(row, stride_, 0.0F);
    }
  }
  return end - first;
}

void Pca::TakeTile(size_t first, size_t end) {
  if (stage_ == Stage::kCentring) {
    for (size_t i = first; i < end; ++i) {
      if (vectors_.is_sound(i)) AddScaled(vectors_.row(i), FactorOf(i), stride_, centre_.data());
    }
    return;
  }
  const size_t rows = FillTile(first, end);
  if (stage_ == Stage::kCovariance) {
    for (size_t i = 0; i < stride_; i += kBlock) {
      const size_t from = i / Vectors::kPadding * Vectors::kPadding;  // The upper half is enough.
      AddProducts({&tile_[i], stride_}, {&tile_[from], stride_}, rows, stride_ - from,
                  &sums_[i * stride_ + from], stride_);
    }
  } else if (stage_ == Stage::kMultiplying) {
    std::array<float, kTileRows * kBlock> dots;
    for (size_t i = 0; i < rows; ++i) {
      DotFour(&tile_[i * stride_], directions_.data(), stride_, &dots[i * kBlock]);
    }
    AddProducts({dots.data(), kBlock}, {tile_.data(), stride_}, rows, stride_, sums_.data(),
                stride_);
  } else {
    total_variance_ += Dot(tile_.data(), tile_.data(), rows * stride_);
    for (size_t i = 0; i < rows; ++i) {
      for (size_t k = 0; k < kMostComponents; k += kBlock) {
        DotFour(&tile_[i * stride_], &directions_[k * stride_], stride_,
                &scores_[(first + i) * kMostComponents + k]);
      }
    }
  }
}

void Pca::EndPass() {
  const size_t dimensions = vectors_.dimensions();
  if (stage_ == Stage::kCentring) {
    for (double& sum : centre_) sum /= static_cast<double>(vectors_.sound_count());
    if (dimensions <= kMostCovarianceDimensions) return BeginPass(Stage::kCovariance, {}, stride_);
    BeginPass(Stage::kMultiplying, solver_.questions(), kBlock);
  } else if (stage_ == Stage::kCovariance) {
    SolveByCovariance();
    BeginScoring();
  } else if (stage_ == Stage::kMultiplying) {
    std::vector<EigenSolver::Vector> products;
    products.reserve(solver_.questions().size());
    for (size_t k = 0; k < solver_.questions().size(); ++k) {
      products.emplace_back(sums_.data() + k * stride_, sums_.data() + k * stride_ + dimensions);
    }
    solver_.Answer(std::move(products));
    if (has_converged() || ++passes_ == kMostPasses) return BeginScoring();
    BeginPass(Stage::kMultiplying, solver_.questions(), kBlock);
  } else {
    // Points that are all the same differ from their mean by its rounding.
    const bool varies = total_variance_ > 1e-20 * static_cast<double>(vectors_.size());
    for (const double value : solver_.values()) {
      shares_.push_back(varies ? std::min(value / total_variance_, 1.0) : 0);
    }
    if (!varies) std::fill(scores_.begin(), scores_.end(), 0.0F);
    stage_ = Stage::kDone;
  }
}

void Pca::SolveByCovariance() {
  for (size_t i = 0; i < stride_; ++i) {
    for (size_t j = 0; j < i; ++j) sums_[i * stride_ + j] = sums_[j * stride_ + i];
  }
  for (size_t round = 0; round < kMostCovarianceRounds && !has_converged(); ++round) {
    std::vector<EigenSolver::Vector> products;
    for (const EigenSolver::Vector& question : solver_.questions()) {
      EigenSolver::Vector& product = products.emplace_back(question.size());
      for (size_t i = 0; i < product.size(); ++i) {
        product[i] = std::inner_product(question.begin(), question.end(), &sums_[i * stride_], 0.0);
      }
    }
    solver_.Answer(std::move(products));
  }
}

void Pca::BeginPass(Stage stage, const std::vector<EigenSolver::Vector>& directions, size_t rows) {
  stage_ = stage;
  sums_ = std::vector<double>(rows * stride_);
  directions_.assign(kMostComponents * stride_, 0);
  for (size_t k = 0; k < directions.size(); ++k) {
    std::copy(directions[k].begin(), directions[k].end(), &directions_[k * stride_]);
  }
}

// A component's sign is arbitrary. Making its largest entry positive keeps pictures comparable.
void Pca::BeginScoring() {
  std::vector<EigenSolver::Vector> components = solver_.vectors();
  for (EigenSolver::Vector& component : components) {
    const auto [lowest, highest] = std::minmax_element(component.begin(), component.end());
    if (-*lowest <= *highest) continue;
    for (double& number : component) number = -number;
  }
  scores_.resize(vectors_.size() * kMostComponents);
  BeginPass(Stage::kScoring, components, 0);
}

std::vector<float> Pca::Project(std::span<const uint32_t> components) const {
  std::vector<float> places(3 * vectors_.size());
  double farthest = 0;
  for (size_t point = 0; point < vectors_.size(); ++point) {
    double square = 0;
    for (size_t axis = 0; axis < std::min<size_t>(components.size(), 3); ++axis) {
      if (components[axis] >= shares_.size()) continue;
      const float score = scores_[point * kMostComponents + components[axis]];
      places[3 * point + axis] = score;
      square += double{score} * score;
    }
    farthest = std::max(farthest, square);
  }
  const double scale = farthest > 0 ? 1 / std::sqrt(farthest) : 1;
  for (size_t i = 0; i < places.size(); ++i) {
    places[i] = vectors_.is_sound(i / 3) ? static_cast<float>(places[i] * scale) : NAN;
  }
  return places;
}

}  // namespace loupe
