// The fastest path of event files. Writers spell a tag's summary the same way at every step, so
// an event can be recognised by comparing it with the last one, apart from the number.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "events/scalar_scan.h"
#include "io/wire.h"

namespace loupe {

// An event that begins as writers begin it: the wall time, and then the step unless it is 0.
struct SplitEvent {
  double wall_time = 0;
  int64_t step = 0;
  Bytes rest;  // Empty if the event begins otherwise.
};

[[gnu::always_inline]] inline SplitEvent SplitAfterStep(Bytes payload) {
  constexpr size_t kTimeBytes = 1 + sizeof(double);
  constexpr size_t kLongestStep = 11;
  if (payload.size() <= kTimeBytes + kLongestStep || payload[0] != Fixed64Field(1)) return {};
  const char* at = payload.data() + kTimeBytes;
  uint64_t step = 0;
  if (*at == VarintField(2)) {
    ++at;
    for (int shift = 0;; shift += 7) {
      if (shift >= 64) return {};
      const auto byte = static_cast<uint8_t>(*at++);
      step |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
  }
  return {Load<double>(payload.data() + 1), static_cast<int64_t>(step),
          Bytes(at, payload.data() + payload.size() - at)};
}

class ScalarMould {
 public:
  // Takes the shape of an event that ScanScalarEvent() made `scanned` of, if `rest` is nothing
  // but a summary of one scalar.
  void Learn(Bytes rest, const ScalarEvent& scanned) {
    if (scanned.scalars.size() != 1 || rest.size() < sizeof(uint64_t) || rest[0] != BytesField(5) ||
        scanned.summary.data() + scanned.summary.size() != rest.data() + rest.size() ||
        Fits(rest)) {
      return;
    }
    const ScannedScalar& scalar = scanned.scalars[0];
    size_ = rest.size();
    dtype_ = scalar.dtype;
    number_at_ = scalar.number_at - rest.data();
    std::string mask(size_, '\xFF');
    std::fill_n(&mask[number_at_], dtype_ == DType::kFloat32 ? sizeof(float) : sizeof(double), 0);
    words_.clear();
    for (size_t next = 0; next < size_; next += sizeof(uint64_t)) {
      const size_t at = std::min(next, size_ - sizeof(uint64_t));
      words_.push_back({Load<uint64_t>(&rest[at]), Load<uint64_t>(&mask[at]), at});
    }
  }

  bool Fits(Bytes rest) const {
    if (rest.size() != size_) return false;
    uint64_t difference = 0;
    for (const Word& word : words_) {
      difference |= (Load<uint64_t>(rest.data() + word.at) ^ word.bits) & word.mask;
    }
    return difference == 0;
  }

  // These require Fits(rest).
  DType dtype() const { return dtype_; }
  double NumberIn(Bytes rest) const {
    const char* at = rest.data() + number_at_;
    return dtype_ == DType::kFloat32 ? Load<float>(at) : Load<double>(at);
  }

 private:
  struct Word {
    uint64_t bits;
    uint64_t mask;
    size_t at;
  };

  size_t size_ = SIZE_MAX;
  size_t number_at_ = 0;
  DType dtype_ = DType::kInvalid;
  std::vector<Word> words_;
};

}  // namespace loupe
