// Turns the rows of a text log, however they were spelled, into the points of a Run.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "model/series/run.h"

namespace loupe {

// Something wrong with a line. `text` completes "line 7 ...".
struct LineFault {
  const char* code;
  std::string text;
};

constexpr uint32_t kNoStepRank = UINT32_MAX;

// The place of a column's name among those of step columns, of which the lowest is preferred.
uint32_t StepRankOf(Bytes name);

// Without the spaces and tabs around it.
inline Bytes WithoutPadding(Bytes text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

class LogRows {
 public:
  enum class Naming { kPlain, kHuggingFace };

  // Borrows `log`. `file` is a position in `log.files`.
  LogRows(Run& log, uint32_t file, Naming naming) : log_(log), file_(file), naming_(naming) {}

  // Adds the column if it is new. Returns kNone for one that is past a limit, or has no name.
  uint32_t ColumnOf(Bytes name);
  const std::string& NameOf(uint32_t column) const { return columns_[column].name; }
  bool MayBeStep(uint32_t column) const { return columns_[column].step_rank != kNoStepRank; }

  // A row is BeginRow(), a Set() for each number, and EndRow() unless it proves to be unsound.
  // `text` is the number as it was written, and is borrowed until then.
  void BeginRow() {
    cells_.clear();
    ++row_stamp_;
  }
  void Set(uint32_t column, double number, Bytes text) {
    LogColumn& known = columns_[column];
    if (known.stamp == row_stamp_) {
      cells_[known.cell] = {column, number, text};
    } else {
      known.stamp = row_stamp_;
      known.cell = static_cast<uint32_t>(cells_.size());
      cells_.push_back({column, number, text});
    }
  }

  // Adds the row's points, or says why not. If `is_provisional`, TakeBack() must precede the next.
  std::optional<LineFault> EndRow(bool is_provisional);

  // Undoes a provisional row, if there is one.
  void TakeBack();

  // How many rows were dropped since the last call, because a later one had a better step column.
  uint64_t TakeDropped() { return std::exchange(dropped_, 0); }

  uint64_t count() const { return progress_.rows; }
  uint32_t step_column() const { return progress_.step_column; }  // kNone before the first row.
  bool has_step_name() const { return has_step_name_; }
  bool has_loss() const { return has_loss_; }

  // Whether the step column is one of fractions, such as epoch 0.5. A stray one is only damage.
  bool has_fractional_steps() const;

 private:
  struct LogColumn {
    std::string name;
    uint32_t step_rank = kNoStepRank;
    bool may_be_time = false;
    bool is_config = false;
    Series* series = nullptr;
    uint64_t fractional_steps = 0;
    uint64_t stamp = 0;  // The last row that set it, and where in `cells_`.
    uint32_t cell = 0;
  };
  struct Cell {
    uint32_t column;
    double number;
    Bytes text;
  };
  struct Progress {
    uint64_t rows = 0;
    uint32_t step_column = kNone;
    int64_t step = 0;
    uint32_t sessions = 0;  // How many of `sessions_` are in use.
    std::optional<double> start_time;
  };

  uint32_t StepRank() const {
    return progress_.step_column == kNone ? kNoStepRank - 1
                                          : columns_[progress_.step_column].step_rank;
  }
  const Cell* StepCell(bool is_provisional) const;
  double WallTime() const;
  Series& AddSeries(const LogColumn& column);
  void DropAll();

  Run& log_;
  const uint32_t file_;
  const Naming naming_;
  StringPool names_;
  std::vector<LogColumn> columns_;
  std::vector<Cell> cells_;
  uint64_t row_stamp_ = 0;
  std::vector<uint32_t> sessions_;
  Progress progress_;
  std::optional<Progress> before_provisional_;
  std::vector<Series*> provisional_points_;
  uint64_t dropped_ = 0;

  bool has_step_name_ = false;
  bool has_loss_ = false;
  bool has_times_ = false;
  bool is_of_ray_ = false;
};

}  // namespace loupe
