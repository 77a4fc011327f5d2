// Tells logs from the other tables of a folder, by their names and their first bytes alone.
#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include "base/download_mark.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/text_log/json_readers.h"
#include "formats/text_log/limits.h"
#include "formats/text_log/table_reader.h"
#include "formats/text_log/text_log.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

enum class LogForm { kNone, kTable, kJsonLines, kTrainerState };

constexpr auto kTrainersNames =
    std::to_array<Bytes>({"metrics.csv", "results.csv", "progress.csv", "metrics.json",
                          "scalars.json", "result.json", "trainer_state.json"});

// These lie beside many logs. The summary of Weights & Biases is one row, which another file has.
constexpr auto kOtherFilesEndings = std::to_array<Bytes>(
    {"config.json", "tokenizer.json", "vocab.json", "_tokens.json", "_tokens_map.json",
     "params.json", ".index.json", "wandb-summary.json", "wandb-metadata.json", "monitor.csv"});

constexpr auto kToolsFolders = std::to_array<Bytes>(
    {".git", ".hg", ".svn", "node_modules", "site-packages", "dist-packages", "conda-meta",
     ".ipynb_checkpoints", "__pycache__", ".mypy_cache", ".venv"});

constexpr auto kLikelyWords =
    std::to_array<Bytes>({"log", "hist", "loss", "metric", "train", "progress", "result"});

constexpr Bytes kStepsAdvice =
    "A log needs whole numbers in a column named step, global_step, iteration or epoch, in lower "
    "case.";

std::string PlainNameOf(const std::string& path) {
  std::string name = WithoutDownloadMark(FileNameOf(path));
  const size_t dot = std::min(name.rfind('.'), name.size());
  for (size_t i = dot; i < name.size(); ++i)
    name[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(name[i])));
  return name;
}

LogForm FormOf(Bytes name) {
  if (name == "trainer_state.json") return LogForm::kTrainerState;
  if (name.ends_with(".json") || name.ends_with(".jsonl")) return LogForm::kJsonLines;
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv") || name.ends_with(".log");
  return is_table ? LogForm::kTable : LogForm::kNone;
}

std::unique_ptr<TextLogReader> ReaderOf(LogForm form, const std::string& path, uint32_t file,
                                        Run& log, Diagnostics& diagnostics) {
  if (form == LogForm::kTable) return std::make_unique<TableReader>(path, file, log, diagnostics);
  if (form == LogForm::kJsonLines)
    return std::make_unique<JsonLinesReader>(path, file, log, diagnostics);
  return std::make_unique<TrainerStateReader>(path, file, log, diagnostics);
}

struct Candidate {
  const std::string* path;
  LogForm form;
  bool has_trainers_name;
  int doubt;       // The lower, the likelier that it is a log.
  uint32_t place;  // Among those of its folder that are as likely.
};

// The likeliest come first, and then each folder gets a turn, so that a dataset crowds out no log.
std::vector<Candidate> CandidatesIn(const Paths& paths) {
  std::set<std::string> run_folders;
  std::vector<Candidate> candidates;
  for (const std::string& path : paths) {
    const std::string name = PlainNameOf(path);
    const bool has_trainers_name = std::ranges::count(kTrainersNames, name) > 0;
    if (has_trainers_name || name.find("tfevents") != Bytes::npos)
      run_folders.insert(FolderOf(path));
    const LogForm form = FormOf(name);
    const auto is_ending = [&name](Bytes ending) { return name.ends_with(ending); };
    if (form == LogForm::kNone || name.starts_with('.') ||
        std::ranges::any_of(kOtherFilesEndings, is_ending)) {
      continue;
    }
    const std::vector<Bytes> parts = Split(path, "/");
    if (std::ranges::find_first_of(parts, kToolsFolders) != parts.end()) continue;
    const auto is_in_name = [&name](Bytes word) { return ContainsIgnoringCase(name, word); };
    const int doubt = has_trainers_name ? 0 : std::ranges::any_of(kLikelyWords, is_in_name) ? 1 : 2;
    candidates.push_back({&path, form, has_trainers_name, 2 * doubt, 0});
  }
  std::map<std::pair<std::string, int>, uint32_t> places;
  for (Candidate& candidate : candidates) {
    const std::string folder = FolderOf(*candidate.path);
    if (!run_folders.contains(folder)) candidate.doubt += 3;
    candidate.place = places[{folder, candidate.doubt}]++;
  }
  Sort(candidates, {}, [](const Candidate& c) { return std::pair(c.doubt, c.place); });
  return candidates;
}

// What its own reader makes of the start of a file.
struct Sample {
  Sample(const Candidate& candidate, Bytes head, bool is_whole)
      : reader(ReaderOf(candidate.form, *candidate.path, 0, log, diagnostics)) {
    reader->Begin(is_whole ? head.size() : UINT64_MAX);
    reader->Feed(head);
    reader->End();
    TextDecoder().Append(head, text);
  }

  Run log;
  Diagnostics diagnostics;
  std::unique_ptr<TextLogReader> reader;
  std::string text;
};

struct HeadVerdict {
  std::optional<FoundTextLog> log;
  std::optional<Problem> notice;
  bool needs_more = false;  // The head ends before the first row does.
};

HeadVerdict NotRead(const Candidate& candidate, const std::string& why) {
  return {.notice = Problem{"not_a_log", *candidate.path, 0, "was not read as a log: " + why}};
}

HeadVerdict JudgeState(const Candidate& candidate, const Sample& sample) {
  int64_t step = -1;
  const std::string folder = FolderOf(*candidate.path);
  Bytes digits = FileNameOf(folder);
  digits = digits.starts_with("checkpoint-") ? digits.substr(digits.find('-') + 1) : "";
  const auto stated = sample.log.statements.find("global_step");
  if (stated != sample.log.statements.end()) digits = stated->second;
  // A state that is still empty must not stand in for the one before it.
  if (stated != sample.log.statements.end() || sample.reader->rows().count() > 0)
    std::from_chars(digits.data(), digits.data() + digits.size(), step);
  return {FoundTextLog{*candidate.path, true, step}};
}

// As `tensorloupe export` writes it: the points of many runs and tags, which share one column.
bool IsExport(const std::vector<std::string>& header) {
  constexpr auto kColumns = std::to_array<Bytes>({"run", "tag", "step", "wall_time", "value"});
  return std::ranges::all_of(kColumns,
                             [&](Bytes name) { return std::ranges::count(header, name) > 0; });
}

bool NamesLoss(Bytes text) { return ContainsIgnoringCase(text, "loss"); }

bool NamesStep(Bytes text) {
  return ContainsIgnoringCase(text, "step") || ContainsIgnoringCase(text, "epoch") ||
         ContainsIgnoringCase(text, "iteration");
}

HeadVerdict JudgeRows(const Candidate& candidate, const Sample& sample, bool is_whole) {
  constexpr uint64_t kLastHeaderLine = 20;
  const LogRows& rows = sample.reader->rows();
  const Bytes text =
      Bytes(sample.text)
          .substr(std::min(sample.text.find_first_not_of(" \t\n"), sample.text.size()));
  const Bytes first_line = WithoutPadding(text.substr(0, text.find('\n')));
  const bool is_table = candidate.form == LogForm::kTable;
  if (is_table) {
    const auto& table = static_cast<const TableReader&>(*sample.reader);
    if (IsExport(table.header()) || table.header_line() > kLastHeaderLine) return {};
  } else if (first_line.starts_with('[')) {
    const bool is_meant = candidate.has_trainers_name || candidate.path->ends_with(".jsonl");
    if (!is_meant || !NamesLoss(text) || !NamesStep(text)) return {};
    return NotRead(candidate, "it is one JSON list. A log has an object on each line.");
  } else if (first_line == "{") {
    return {};  // One document, over many lines.
  }

  const std::vector<Problem>& faults = sample.diagnostics.problems();
  if (rows.has_step_name() && (candidate.has_trainers_name || rows.has_loss())) {
    if (rows.has_fractional_steps())
      return NotRead(candidate, "its steps have fractions. " + std::string(kStepsAdvice));
    if (rows.count() > 0 || (is_whole && is_table && faults.empty())) {
      const bool is_unmarked = SplitDownloadMark(*candidate.path).copy == 0;
      return {FoundTextLog{*candidate.path, candidate.has_trainers_name && is_unmarked}};
    }
    if (!faults.empty() && (is_whole || faults.back().count > 1))
      return NotRead(candidate, faults.back().message);
    return {.needs_more = !is_whole};
  }
  // A log in JSON may begin with a line of settings.
  const auto lines = std::ranges::count(text, '\n');
  if (!is_whole && lines < (is_table ? 1 : 3))
    return {.needs_more = candidate.has_trainers_name || NamesLoss(text) || NamesStep(text)};
  // Prose is no table, whatever words it has.
  const bool has_loss =
      is_table ? NamesLoss(first_line) && !candidate.path->ends_with(".log") : rows.has_loss();
  if (has_loss && lines > 1 && (candidate.has_trainers_name || NamesStep(first_line))) {
    return NotRead(candidate, "it has no step column. " + std::string(kStepsAdvice));
  }
  return {};
}

// Neither a log nor a notice comes of a head that has yet to be fetched.
HeadVerdict Judge(const Candidate& candidate, Heads& heads) {
  const bool is_named = candidate.has_trainers_name;
  const uint32_t most = is_named ? kMaxNamedLogHeadBytes : kMaxOtherLogHeadBytes;
  for (uint32_t size = kHeadBytes;; size *= 16) {
    std::optional<Bytes> head = heads.Of(*candidate.path, size);
    if (!head) return {};
    const bool is_whole = head->size() < size;
    head = head->substr(0, size);
    if (std::optional<Problem> stub = StubFileProblem(*candidate.path, *head)) {
      return {.notice = is_named ? std::move(stub) : std::nullopt};
    }
    const Sample sample(candidate, *head, is_whole);
    if (candidate.form == LogForm::kTrainerState) return JudgeState(candidate, sample);
    if (is_named && head->empty()) return NotRead(candidate, "it is empty, or cannot be read.");
    HeadVerdict verdict = JudgeRows(candidate, sample, is_whole);
    if (!verdict.needs_more) return verdict;
    if (size < most) continue;
    if (!is_named && !sample.reader->rows().has_step_name()) return {};
    return NotRead(candidate, "no row ends within its first " + Counted(most, "byte") + ".");
  }
}

}  // namespace

std::vector<FoundTextLog> FindTextLogs(const Paths& paths, Heads& heads, Discovery& found) {
  std::vector<FoundTextLog> logs;
  FolderNotices notices(found);
  // A head that is still wanted counts as a miss, so that each round asks for a bounded number.
  int64_t misses = 0;
  std::map<std::string, int64_t> misses_in;
  const std::string* first_unseen = nullptr;
  uint64_t unseen = 0;
  for (const Candidate& candidate : CandidatesIn(paths)) {
    int64_t& folder_misses = misses_in[FolderOf(*candidate.path)];
    if (misses >= kMaxMissesInAll || folder_misses >= kMaxMissesInFolder) {
      if (unseen++ == 0) first_unseen = candidate.path;
      continue;
    }
    HeadVerdict verdict = Judge(candidate, heads);
    misses += verdict.log ? -1 : 1;
    folder_misses += verdict.log ? -1 : 1;
    if (verdict.log) logs.push_back(*std::move(verdict.log));
    if (verdict.notice) notices.Add(*std::move(verdict.notice));
  }
  if (first_unseen != nullptr) {
    notices.Add({"not_searched", *first_unseen, 0,
                 (unseen == 1 ? "was" : "and " + Counted(unseen - 1, "other file") + " were") +
                     std::string(" not looked at, since so many tables before proved to be no "
                                 "logs. If a log is missing, open it or its folder alone.")});
  }
  Sort(logs, {}, &FoundTextLog::path);
  return logs;
}

std::unique_ptr<StreamReader> ReadTextLog(const File& file, Run& log, Diagnostics& diagnostics) {
  return ReaderOf(FormOf(PlainNameOf(file.path())), file.path(), log.files.Add(file), log,
                  diagnostics);
}

}  // namespace loupe
