#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace loupe {

// Finds the largest eigenvalues of a symmetric matrix that has no negative ones, by block Lanczos
// with thick restarts. It never sees the matrix: the caller multiplies, at a pace of its own.
class EigenSolver {
 public:
  using Vector = std::vector<double>;

  // Equal eigenvalues are found as often as they occur, up to this many times.
  static constexpr size_t kBlock = 4;

  // `wanted` is at most `size`.
  EigenSolver(size_t size, size_t wanted);

  // Up to kBlock unit vectors to multiply. None once the answer is accurate.
  const std::vector<Vector>& questions() const { return questions_; }
  void Answer(std::vector<Vector> products);

  // The best so far, largest first. Vectors have unit length.
  const Vector& values() const { return values_; }
  const std::vector<Vector>& vectors() const { return vectors_; }

 private:
  void Ask(Vector direction);
  void AskAtRandom(size_t count);

  size_t size_;
  size_t wanted_;
  uint64_t random_ = 1;
  std::vector<Vector> basis_;     // Orthonormal.
  std::vector<Vector> products_;  // Of the matrix with each of the basis.
  std::vector<Vector> questions_;
  Vector values_;
  std::vector<Vector> vectors_;
};

}  // namespace loupe
