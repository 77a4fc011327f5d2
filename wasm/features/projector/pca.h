#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "features/projector/eigen.h"
#include "features/projector/vectors.h"

namespace loupe {

// Principal component analysis of an embedding, in short steps: call Advance() until is_done().
// Points that are not sound, because they hold a NaN or an infinity, are left out. Borrows
// `vectors`, which must have at least one dimension and one sound point.
class Pca {
 public:
  static constexpr size_t kMostComponents = 8;

  // `normalises` scales each point to unit length first.
  Pca(const Vectors& vectors, bool normalises);

  // Works for some tens of milliseconds.
  void Advance();
  bool is_done() const { return stage_ == Stage::kDone; }
  double progress() const;
  bool normalises() const { return normalises_; }

  // The rest require is_done().

  // Each component's share of the whole variance, largest first.
  const std::vector<double>& shares() const { return shares_; }

  // False if the search was cut short, among components of nearly equal variance.
  bool has_converged() const { return solver_.questions().empty(); }

  // Three coordinates for each point, along up to three components and scaled together into the
  // unit ball. They are NaN for a point that is not sound.
  std::vector<float> Project(std::span<const uint32_t> components) const;

 private:
  enum class Stage { kCentring, kCovariance, kMultiplying, kScoring, kDone };

  double FactorOf(size_t point) const;
  size_t FillTile(size_t first, size_t end);
  void TakeTile(size_t first, size_t end);
  void EndPass();
  void SolveByCovariance();
  void BeginPass(Stage stage, const std::vector<EigenSolver::Vector>& directions, size_t rows);
  void BeginScoring();

  const Vectors& vectors_;
  bool normalises_;
  size_t stride_;
  double scale_ = 1;  // Keeps squares within the range of float32.
  EigenSolver solver_;
  Stage stage_ = Stage::kCentring;
  size_t next_point_ = 0;
  size_t passes_ = 0;
  std::vector<double> centre_;
  std::vector<float> tile_;        // A few points, scaled and centred.
  std::vector<float> directions_;  // What this pass multiplies them by.
  std::vector<double> sums_;       // What this pass adds up.
  double total_variance_ = 0;
  std::vector<float> scores_;
  std::vector<double> shares_;
};

}  // namespace loupe
