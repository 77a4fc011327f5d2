#include "formats/text_log/log_reader.h"

#include "base/text.h"
#include "formats/text_log/limits.h"

namespace loupe {

uint64_t TextLogReader::Begin(uint64_t file_size) {
  file_size_ = file_size;
  return offset_;
}

void TextLogReader::Feed(Bytes block) {
  constexpr size_t kMarkBytes = 3;
  if (block.empty()) return;
  rows_.TakeBack();
  is_provisional_ = false;
  tail_.reset();
  const bool is_start = offset_ == first_bytes_.size();
  offset_ += block.size();
  if (is_start) {
    block = first_bytes_.append(block);
    if (offset_ < kMarkBytes && static_cast<uint8_t>(block[0]) >= 0xEF) return;
  }
  text_.clear();
  decoder_.Append(block, text_);
  if (is_start) std::string().swap(first_bytes_);
  for (Bytes text = text_; !text.empty();) {
    const Bytes sound = text.substr(0, text.find('\0'));
    if (!sound.empty()) {
      is_in_gap_ = false;
      TakeText(sound);
    }
    text.remove_prefix(sound.size());
    if (text.empty()) break;
    if (!std::exchange(is_in_gap_, true)) {
      Report(line_, {"damaged",
                     "has zero bytes in place of text, as a machine that crashed leaves them. What "
                     "stood there is lost."});
      TakeGap();
    }
    text.remove_prefix(std::min(text.find_first_not_of('\0'), text.size()));
  }
}

void TextLogReader::End() {
  // Thousands of logs may be open, and each would keep a block's worth.
  std::string().swap(text_);
  if (offset_ >= file_size_ && !std::exchange(is_provisional_, true)) TakeEnd();
}

void TextLogReader::Report(uint64_t line, const LineFault& fault, uint64_t count) {
  Problem problem{fault.code, path_, 0, "line " + WithCommas(line) + " " + fault.text, count};
  if (!is_provisional_) {
    diagnostics_.Report(std::move(problem));
  } else if (!tail_) {
    tail_ = std::move(problem);
  }
}

void TextLogReader::EndRow(uint64_t line) {
  if (const std::optional<LineFault> fault = rows_.EndRow(is_provisional_)) Report(line, *fault);
  if (const uint64_t dropped = rows_.TakeDropped()) {
    Report(line, {"late_step", "is the first with a number under " +
                                   Quoted(rows_.NameOf(rows_.step_column())) + ". The " +
                                   Counted(dropped, "row") + " before it had to be passed over."});
  }
}

LineFault TextLogReader::CutShort() {
  return {"truncated",
          "is cut short. The job may still be writing; everything before it was read."};
}

LineFault TextLogReader::TooLong() {
  return {"too_large", "begins a row of over " + WithCommas(kMaxLogLineBytes) +
                           " bytes, which is the limit. It was passed over."};
}

LineFault TextLogReader::TooWide() {
  return {"too_wide", "has columns past the limit of " + WithCommas(kMaxLogColumns) +
                          ", or with names of over " + WithCommas(kMaxLogNameBytes) +
                          " bytes. Those were left out."};
}

void LineLogReader::TakeText(Bytes text) {
  for (;;) {
    const size_t end = text.find('\n');
    Bytes line = text.substr(0, end);
    if (!is_too_long_ && unfinished_.size() + line.size() > kMaxLogLineBytes) {
      Report(line_, TooLong());
      is_too_long_ = true;
      std::string().swap(unfinished_);
    }
    if (!is_too_long_ && (end == Bytes::npos || !unfinished_.empty())) line = unfinished_ += line;
    if (end == Bytes::npos) return;
    if (!std::exchange(is_too_long_, false)) TakeLine(line);
    unfinished_.clear();
    ++line_;
    text.remove_prefix(end + 1);
  }
}

void LineLogReader::TakeGap() {
  unfinished_.clear();
  is_too_long_ = false;
}

void LineLogReader::TakeEnd() {
  if (!is_too_long_) TakeLine(unfinished_);
}

}  // namespace loupe
