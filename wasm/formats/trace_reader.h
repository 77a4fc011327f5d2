// What the formats of profiles share: a unit is one file, which is streamed into a Trace.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "formats/format.h"
#include "model/trace/trace.h"

namespace loupe {

// Keeps what it cannot use yet, so every pass goes on from the last byte that was fed.
class TraceParser : public StreamReader {
 public:
  // Borrows `trace` and `diagnostics`.
  TraceParser(std::string path, Trace& trace, Diagnostics& diagnostics)
      : trace_(trace), path_(std::move(path)), diagnostics_(diagnostics) {}

  uint64_t Begin(uint64_t file_size) final {
    file_size_ = file_size;
    tail_.reset();
    return fed_bytes_;
  }

  void Feed(Bytes block) final {
    fed_bytes_ += block.size();
    if (!has_stopped_) Take(block);
  }

  const std::optional<Problem>& tail() const final { return tail_; }

  // Brings the trace up to date with all that was fed. A pass that is cut off has no End().
  virtual void Settle() {}

  // Whether the file can have no events but those that were read. Call Settle() first.
  virtual bool IsWhole() const { return !has_stopped_; }

 protected:
  virtual void Take(Bytes block) = 0;

  void Report(const char* code, uint64_t offset, std::string message) {
    diagnostics_.Report({code, path_, offset, std::move(message)});
  }

  void SetTail(uint64_t offset, std::string message) {
    tail_ = Problem{"truncated", path_, offset, std::move(message)};
  }

  // Reports a problem after which nothing more can be read.
  void Stop(const char* code, uint64_t offset, std::string message) {
    if (!std::exchange(has_stopped_, true)) Report(code, offset, std::move(message));
  }

  void StopAtLimit(uint64_t offset) {
    Stop("too_large", offset,
         "has more than " + trace_.ExceededLimit() +
             ", which is the limit. Only what comes before that was read. Record fewer steps.");
  }

  Trace& trace() const { return trace_; }
  uint64_t file_size() const { return file_size_; }
  uint64_t fed_bytes() const { return fed_bytes_; }
  bool has_stopped() const { return has_stopped_; }

 private:
  Trace& trace_;
  std::string path_;
  Diagnostics& diagnostics_;
  std::optional<Problem> tail_;
  uint64_t file_size_ = 0;
  uint64_t fed_bytes_ = 0;
  bool has_stopped_ = false;
};

// For Format::open, through MakeReader.
template <typename Parser>
class TraceReader final : public UnitReader {
 public:
  explicit TraceReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  std::unique_ptr<StreamReader> AddFile(const File& file) override {
    if (parser_ != nullptr) return nullptr;
    auto parser = std::make_unique<Parser>(file.path(), trace_, diagnostics_);
    parser_ = parser.get();
    return parser;
  }

  void Reset() override { is_settled_ = false; }

  const Trace* trace() override {
    if (parser_ != nullptr && !std::exchange(is_settled_, true)) {
      parser_->Settle();
      trace_.is_whole = parser_->IsWhole();
    }
    return &trace_;
  }

 private:
  Diagnostics& diagnostics_;
  Trace trace_;
  TraceParser* parser_ = nullptr;  // The unit owns it.
  bool is_settled_ = false;
};

}  // namespace loupe
