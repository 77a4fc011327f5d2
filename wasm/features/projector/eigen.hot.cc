#include "features/projector/eigen.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/sort.h"

namespace loupe {
namespace {

using Vector = EigenSolver::Vector;
using Matrix = std::vector<Vector>;

constexpr size_t kMostBasis = 40;
constexpr size_t kKeptAtRestart = 20;

// Of a residual, against its own eigenvalue and against the largest. Products have the precision
// of float32.
constexpr double kOwnTolerance = 1e-5;
constexpr double kSharedTolerance = 1e-6;

double Inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void AddMultiple(const Vector& source, double factor, Vector& target) {
  for (size_t i = 0; i < target.size(); ++i) target[i] += factor * source[i];
}

Vector Combine(const Matrix& vectors, const Vector& weights) {
  Vector sum(vectors[0].size());
  for (size_t i = 0; i < weights.size(); ++i) AddMultiple(vectors[i], weights[i], sum);
  return sum;
}

// Jacobi's method. Leaves the eigenvalues on the diagonal, and returns the eigenvectors as rows.
Matrix Diagonalise(Matrix& matrix) {
  const size_t size = matrix.size();
  Matrix vectors(size, Vector(size));
  double trace = 0;
  for (size_t i = 0; i < size; ++i) {
    vectors[i][i] = 1;
    trace += std::abs(matrix[i][i]);
  }
  bool has_turned = true;
  for (int sweep = 0; sweep < 50 && std::exchange(has_turned, false); ++sweep) {
    for (size_t p = 0; p < size; ++p) {
      for (size_t q = p + 1; q < size; ++q) {
        if (std::abs(matrix[p][q]) <= 1e-12 * trace) continue;
        has_turned = true;
        const double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
        const double tangent =
            std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        const auto turn = [cosine, sine = tangent * cosine](double& x, double& y) {
          y = sine * std::exchange(x, cosine * x - sine * y) + cosine * y;
        };
        for (size_t k = 0; k < size; ++k) turn(matrix[k][p], matrix[k][q]);
        for (size_t k = 0; k < size; ++k) turn(matrix[p][k], matrix[q][k]);
        for (size_t k = 0; k < size; ++k) turn(vectors[p][k], vectors[q][k]);
      }
    }
  }
  return vectors;
}

}  // namespace

EigenSolver::EigenSolver(size_t size, size_t wanted) : size_(size), wanted_(wanted) {
  AskAtRandom(kBlock);
}

void EigenSolver::Answer(std::vector<Vector> products) {
  for (Vector& question : std::exchange(questions_, {})) basis_.push_back(std::move(question));
  for (Vector& product : products) products_.push_back(std::move(product));

  const size_t count = basis_.size();
  Matrix reduced(count, Vector(count));
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j <= i; ++j) reduced[i][j] = reduced[j][i] = Inner(basis_[j], products_[i]);
  }
  const Matrix weights = Diagonalise(reduced);
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  Sort(order, [&](size_t a, size_t b) { return reduced[a][a] > reduced[b][b]; });

  const bool restarts = count + kBlock > kMostBasis && count < size_;
  order.resize(std::min(count, restarts ? kKeptAtRestart : wanted_));
  Matrix images;
  values_.clear();
  vectors_.clear();
  for (const size_t i : order) {
    values_.push_back(std::max(reduced[i][i], 0.0));
    vectors_.push_back(Combine(basis_, weights[i]));
    images.push_back(Combine(products_, weights[i]));
  }
  if (restarts) {
    basis_ = vectors_;
    products_ = images;
    values_.resize(wanted_);
    vectors_.resize(wanted_);
  }

  for (size_t i = 0; i < values_.size() && questions_.size() < kBlock; ++i) {
    Vector& residual = images[i];
    AddMultiple(vectors_[i], -values_[i], residual);
    const double allowed = kOwnTolerance * values_[i] + kSharedTolerance * values_[0];
    if (Inner(residual, residual) > allowed * allowed) Ask(std::move(residual));
  }
  if (questions_.empty() && count < wanted_) AskAtRandom(kBlock);
}

// Asks for what is new in a direction, if anything is.
void EigenSolver::Ask(Vector direction) {
  const double first_length = std::sqrt(Inner(direction, direction));
  // Once is not enough when nearly everything cancels.
  for (int pass = 0; pass < 2; ++pass) {
    for (const Matrix* known : {&basis_, &questions_}) {
      for (const Vector& other : *known) AddMultiple(other, -Inner(other, direction), direction);
    }
  }
  const double length = std::sqrt(Inner(direction, direction));
  if (length <= 1e-8 * first_length) return;
  for (double& number : direction) number /= length;
  questions_.push_back(std::move(direction));
}

// The seed is fixed, so that the same data always gives the same picture.
void EigenSolver::AskAtRandom(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    Vector direction(size_);
    for (double& number : direction) {
      random_ = random_ * 6364136223846793005 + 1442695040888963407;
      number = static_cast<double>(random_ >> 11) * 0x1p-53 - 0.5;
    }
    Ask(std::move(direction));
  }
}

}  // namespace loupe
