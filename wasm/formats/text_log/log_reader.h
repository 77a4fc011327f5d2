// What the readers of text logs share: decoding, lines, and the notices of lines that were lost.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/diagnostics.h"
#include "formats/text_log/rows.h"
#include "io/plain_text.h"
#include "io/stream_reader.h"

namespace loupe {

// Keeps the bytes of an unfinished line, so no byte is fed twice. A notice gives its place as a
// line, and its offset is 0.
class TextLogReader : public StreamReader {
 public:
  // Borrows `log` and `diagnostics`. `file` is a position in `log.files`.
  TextLogReader(std::string path, uint32_t file, Run& log, Diagnostics& diagnostics,
                LogRows::Naming naming = LogRows::Naming::kPlain)
      : rows_(log, file, naming), path_(std::move(path)), diagnostics_(diagnostics) {}

  uint64_t Begin(uint64_t file_size) final;
  void Feed(Bytes block) final;
  void End() final;
  const std::optional<Problem>& tail() const final { return tail_; }

  const LogRows& rows() const { return rows_; }

 protected:
  // Takes the next of the file's text, cut anywhere. Its lines end in "\n", and it has no NUL.
  virtual void TakeText(Bytes text) = 0;

  // Some text is missing here, where the file has NULs.
  virtual void TakeGap() = 0;

  // The file ends here for now. A row that this adds is taken back if the file goes on, and a fault
  // that it reports becomes the tail.
  virtual void TakeEnd() = 0;

  void Report(uint64_t line, const LineFault& fault, uint64_t count = 1);

  // Ends the row that `rows_` was given, and reports what is wrong with it.
  void EndRow(uint64_t line);

  bool is_provisional() const { return is_provisional_; }

  static LineFault CutShort();
  static LineFault TooLong();
  static LineFault TooWide();

  LogRows rows_;
  uint64_t line_ = 1;  // The one that the text has reached.

 private:
  const std::string path_;
  Diagnostics& diagnostics_;
  TextDecoder decoder_;
  std::string first_bytes_;  // While they may be part of a byte-order mark.
  std::string text_;
  uint64_t offset_ = 0;
  uint64_t file_size_ = 0;
  bool is_in_gap_ = false;
  bool is_provisional_ = false;
  std::optional<Problem> tail_;
};

// A reader of a log that has a row on each line.
class LineLogReader : public TextLogReader {
 public:
  using TextLogReader::TextLogReader;

 protected:
  // `line` lacks its line end. If is_provisional(), it has none yet, and may come again longer.
  virtual void TakeLine(Bytes line) = 0;

 private:
  void TakeText(Bytes text) final;
  void TakeGap() final;
  void TakeEnd() final;

  std::string unfinished_;
  bool is_too_long_ = false;
};

}  // namespace loupe
