#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace loupe {

// Finds the largest eigenvalues, and their eigenvectors, of a symmetric positive semi-definite
// matrix, by block Lanczos with thick restarts. It never sees the matrix (reverse communication).
// The caller multiplies the matrix by each of questions(), passes the products to Answer(), and
// repeats until there are no questions.
class EigenSolver {
 public:
  using Vector = std::vector<double>;

  // Equal eigenvalues are found as often as they occur, up to this many times.
  static constexpr size_t kBlock = 4;

  // The matrix is `size` by `size`, and `wanted`, the number of eigenvalues, is at most `size`.
  EigenSolver(size_t size, size_t wanted);

  // Up to kBlock unit vectors to multiply. None once the answer is accurate.
  const std::vector<Vector>& questions() const { return questions_; }

  // `products` has one vector for each question, in the same order.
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
