// Helpers for tests that compare a reader's fast path with its general one.
#pragma once

#include <functional>
#include <utility>

#include "io/record_scanner.h"
#include "testing/random.h"

namespace loupe {

// Gives every record to a function, and never takes the fast path.
class PlainSink final : public RecordSink {
 public:
  explicit PlainSink(std::function<void(Bytes, const RecordPlace&)> take)
      : take_(std::move(take)) {}

  void OnRecord(Bytes payload, const RecordPlace& place) override { take_(payload, place); }

 private:
  std::function<void(Bytes, const RecordPlace&)> take_;
};

// Passes all on, and counts the bytes that the fast path took. Borrows `sink`.
class CountingSink final : public RecordSink {
 public:
  CountingSink(RecordSink& sink, size_t& fast_bytes) : sink_(sink), fast_bytes_(fast_bytes) {}

  void OnRecord(Bytes payload, const RecordPlace& place) override {
    sink_.OnRecord(payload, place);
  }
  size_t TakeExpected(Bytes data, uint64_t offset, uint32_t file) override {
    const size_t taken = sink_.TakeExpected(data, offset, file);
    fast_bytes_ += taken;
    return taken;
  }

 private:
  RecordSink& sink_;
  size_t& fast_bytes_;
};

// Scans a file in blocks that are cut anywhere. Each is a copy, so that ASan sees a read past it.
inline void FeedInBlocks(Bytes content, uint32_t file, RecordSink& sink, Diagnostics& diagnostics,
                         Random& random, uint32_t most_bytes = 3000) {
  RecordScanner scanner(file, "file", sink, diagnostics);
  scanner.Begin(content.size());
  while (!content.empty()) {
    const Bytes next = content.substr(0, 1 + random.Below(most_bytes));
    const std::vector<char> block(next.begin(), next.end());
    scanner.Feed(Bytes(block.data(), block.size()));
    content.remove_prefix(block.size());
  }
  scanner.End();
}

inline void FlipBit(std::string& bytes, Random& random) {
  char& byte = bytes[random.Below(bytes.size())];
  byte = static_cast<char>(byte ^ (1 << random.Below(8)));
}

}  // namespace loupe
