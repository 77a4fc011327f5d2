#include "formats/text_log/rows.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "formats/text_log/limits.h"

namespace loupe {
namespace {

constexpr std::array<Bytes, 7> kStepNames = {"step",
                                             "global_step",
                                             "iteration",
                                             "time/total_timesteps",
                                             "timesteps_total",
                                             "training_iteration",
                                             "epoch"};

// A better step column takes over only this early. Later it would cost all the rows before it.
constexpr uint64_t kRowsToSettleStep = 100;

// `text` has the digits that a double lacks.
std::optional<int64_t> WholeStep(double number, Bytes text) {
  if (std::abs(number) < 0x1p53) {
    const auto step = static_cast<int64_t>(number);
    return static_cast<double>(step) == number ? std::optional(step) : std::nullopt;
  }
  int64_t step = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), step);
  const Bytes rest = text.substr(end - text.data());
  if (error == std::errc() && (rest.empty() || rest == ".0")) return step;
  return std::abs(number) < 0x1p63 ? std::optional(static_cast<int64_t>(number)) : std::nullopt;
}

std::string HuggingFaceTag(const std::string& name) {
  const bool is_other = name.starts_with("eval_") || name.starts_with("test_");
  return is_other ? name.substr(0, 4) + "/" + name.substr(5) : "train/" + name;
}

}  // namespace

uint32_t StepRankOf(Bytes name) {
  const auto rank = std::ranges::find(kStepNames, name) - kStepNames.begin();
  return rank == std::ssize(kStepNames) ? kNoStepRank : static_cast<uint32_t>(rank);
}

uint32_t LogRows::ColumnOf(Bytes name) {
  if (name.empty() || name.size() > kMaxLogNameBytes) return kNone;
  if (columns_.size() == kMaxLogColumns) return names_.Find(name);
  const uint32_t id = names_.Intern(name);
  if (id < columns_.size()) return id;
  const bool is_plain = naming_ == Naming::kPlain;
  const LogColumn& column = columns_.emplace_back(
      LogColumn{std::string(name), is_plain || name == "step" ? StepRankOf(name) : kNoStepRank,
                name == "timestamp" || name == "wall_time" || name == "_timestamp",
                name == "config" || name.starts_with("config/")});
  has_step_name_ |= column.step_rank != kNoStepRank;
  has_loss_ |= ContainsIgnoringCase(name, "loss");
  has_times_ |= column.may_be_time;
  is_of_ray_ |= is_plain && name == "training_iteration" && progress_.rows == 0;
  return id;
}

bool LogRows::has_fractional_steps() const {
  return std::ranges::any_of(columns_, [this](const LogColumn& column) {
    return column.step_rank <= StepRank() && 4 * column.fractional_steps > count();
  });
}

// A column counts from its first number: older versions of Ray leave `timesteps_total` empty.
const LogRows::Cell* LogRows::StepCell(bool is_provisional) const {
  const uint32_t current = progress_.step_column;
  if (current != kNone && (is_provisional || progress_.rows >= kRowsToSettleStep)) {
    const LogColumn& column = columns_[current];
    return column.stamp == row_stamp_ ? &cells_[column.cell] : nullptr;
  }
  const Cell* best = nullptr;
  uint32_t best_rank = StepRank();
  for (const Cell& cell : cells_) {
    if (columns_[cell.column].step_rank > best_rank) continue;
    best = &cell;
    best_rank = columns_[cell.column].step_rank;
  }
  return best;
}

// Seconds or milliseconds between the years 2001 and 2096. Anything else may be a duration.
double LogRows::WallTime() const {
  for (const Cell& cell : cells_) {
    if (!columns_[cell.column].may_be_time) continue;
    if (cell.number >= 1e9 && cell.number < 4e9) return cell.number;
    if (cell.number >= 1e12 && cell.number < 4e12) return cell.number / 1000;
  }
  return NAN;
}

Series& LogRows::AddSeries(const LogColumn& column) {
  const std::string tag = naming_ == Naming::kHuggingFace ? HuggingFaceTag(column.name)
                          : is_of_ray_                    ? "ray/tune/" + column.name
                                                          : column.name;
  Series& series = log_.series[log_.series.Intern(tag)];
  series.metadata = TagMetadata{.plugin = "scalars"};
  return series;
}

void LogRows::DropAll() {
  for (const LogColumn& column : columns_) {
    while (column.series != nullptr && column.series->size() > 0) column.series->RemoveLast();
  }
  dropped_ += std::exchange(progress_, {}).rows;
}

std::optional<LineFault> LogRows::EndRow(bool is_provisional) {
  const Cell* const step_cell = StepCell(is_provisional);
  if (step_cell == nullptr) {
    const uint32_t column = progress_.step_column;
    return LineFault{"no_step", "has no number under " +
                                    (column == kNone ? "a step's name" : Quoted(NameOf(column))) +
                                    ", and was passed over."};
  }
  const std::optional<int64_t> step = WholeStep(step_cell->number, step_cell->text);
  if (!step) {
    LogColumn& column = columns_[step_cell->column];
    if (std::abs(step_cell->number) < 0x1p53) ++column.fractional_steps;
    return LineFault{"bad_step", "has " + Quoted(step_cell->text) + " under " +
                                     Quoted(column.name) +
                                     ", and was passed over. A step is a whole number of 64 bits."};
  }
  if (is_provisional) before_provisional_ = progress_;
  if (step_cell->column != progress_.step_column) DropAll();
  if (progress_.rows++ == 0 || *step < progress_.step) {
    if (progress_.sessions++ == sessions_.size()) sessions_.push_back(log_.AddSession({file_}));
  }
  progress_.step_column = step_cell->column;
  progress_.step = *step;
  const double wall_time = has_times_ ? WallTime() : NAN;
  if (!progress_.start_time && !std::isnan(wall_time)) progress_.start_time = wall_time;
  log_.start_time = progress_.start_time;

  const uint32_t session = sessions_[progress_.sessions - 1];
  for (const Cell& cell : cells_) {
    LogColumn& column = columns_[cell.column];
    if (&cell == step_cell || (column.is_config && is_of_ray_)) continue;
    if (column.series == nullptr) column.series = &AddSeries(column);
    column.series->SetSession(session);
    column.series->AppendScalar(*step, wall_time, DType::kFloat64, cell.number);
    if (is_provisional) provisional_points_.push_back(column.series);
  }
  return std::nullopt;
}

void LogRows::TakeBack() {
  if (!before_provisional_) return;
  for (Series* series : provisional_points_) series->RemoveLast();
  provisional_points_.clear();
  progress_ = *std::exchange(before_provisional_, std::nullopt);
  log_.start_time = progress_.start_time;
}

}  // namespace loupe
