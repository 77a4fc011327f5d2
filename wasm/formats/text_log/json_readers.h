// The readers of logs in JSON.
#pragma once

#include <map>
#include <string>

#include "formats/text_log/json_row.h"
#include "formats/text_log/log_reader.h"

namespace loupe {

// One object on each line.
class JsonLinesReader final : public LineLogReader {
 public:
  using LineLogReader::LineLogReader;

 private:
  void TakeLine(Bytes line) override;

  JsonRowParser parser_{rows_};
};

// Hugging Face's trainer_state.json: one object, whose "log_history" is a list of rows. The text is
// cut into pieces, each a row or another member, so that only one piece is ever in memory.
class TrainerStateReader final : public TextLogReader {
 public:
  TrainerStateReader(std::string path, uint32_t file, Run& log, Diagnostics& diagnostics)
      : TextLogReader(std::move(path), file, log, diagnostics, LogRows::Naming::kHuggingFace),
        statements_(log.statements) {}

 private:
  enum class Place { kBefore, kMembers, kHistory, kAfter, kLost };

  void TakeText(Bytes text) override;
  void TakeGap() override { place_ = Place::kLost; }
  void TakeEnd() override;
  void TakeOutside(char character);
  bool TakeMark(char mark);
  void EndMember();
  void EndEntry();

  std::map<std::string, std::string>& statements_;
  JsonRowParser parser_{rows_};
  Place place_ = Place::kBefore;
  std::string piece_;
  uint64_t piece_line_ = 0;
  uint64_t depth_ = 0;  // Within the piece.
  bool is_in_string_ = false;
  bool is_escaped_ = false;
  bool has_history_ = false;
};

}  // namespace loupe
