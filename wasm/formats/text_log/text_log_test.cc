#include "formats/text_log/text_log.h"

#include <gmock/gmock.h>

#include <map>

#include "formats/text_log/limits.h"
#include "rpc/json.h"
#include "testing/memory_file.h"
#include "testing/random.h"

namespace loupe {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class OpenLog {
 public:
  explicit OpenLog(const std::string& name)
      : file_(name), reader_(ReadTextLog(file_, run, diagnostics_)) {}

  // One pass, over what the file has gained. Each block is a copy, so that ASan sees past it.
  OpenLog& Grow(Bytes more, size_t block_bytes = SIZE_MAX) {
    EXPECT_EQ(reader_->Begin(file_.size() + more.size()), file_.size());
    file_.content += more;
    while (!more.empty()) {
      const Bytes next = more.substr(0, block_bytes);
      const std::vector<char> block(next.begin(), next.end());
      reader_->Feed({block.data(), block.size()});
      more.remove_prefix(next.size());
    }
    reader_->End();
    return *this;
  }

  // As "loss 1:0.5 | 0:0.25; lr 1:3", by tag. A bar stands between two sessions.
  std::string Points() const {
    std::map<std::string, std::string> tags;
    for (uint32_t id = 0; id < run.series.size(); ++id) {
      const Series& series = run.series[id];
      for (const Stretch& stretch : series.Stretches()) {
        std::string& text = tags[series.tag()] += stretch.begin > 0 ? " |" : "";
        for (uint32_t point = stretch.begin; point < stretch.end; ++point) {
          const double number = series.number(point);
          text += " " + std::to_string(series.step(point)) + ":";
          std::isfinite(number) ? AppendDouble(text, number) : void(text += SpellNonFinite(number));
        }
        EXPECT_EQ(series.is_ordered(), IsOrdered(series)) << series.tag();
      }
    }
    std::string all;
    for (const auto& [tag, text] : tags) all.append(all.empty() ? "" : "; ").append(tag + text);
    return all;
  }

  std::vector<std::string> Notices() const {
    std::vector<Problem> problems = diagnostics_.problems();
    if (reader_->tail()) problems.push_back(*reader_->tail());
    std::vector<std::string> notices;
    notices.reserve(problems.size());
    for (const Problem& problem : problems) {
      notices.push_back(std::to_string(problem.count) + " " + problem.code + " " + problem.message);
    }
    return notices;
  }

  Run run;

 private:
  static bool IsOrdered(const Series& series) {
    for (uint32_t point = 1; point < series.size(); ++point) {
      if (series.step(point) < series.step(point - 1)) return false;
    }
    return true;
  }

  MemoryFile file_;
  Diagnostics diagnostics_;
  std::unique_ptr<StreamReader> reader_;
};

struct LogCase {
  std::string name;
  std::string content;
  std::string points;
  std::vector<std::string> notices;  // How each begins.
};

const std::vector<LogCase>& LogCases() {
  const std::string csv = "a.csv";
  const std::string json = "a.jsonl";
  const std::string state = "trainer_state.json";
  static const std::vector<LogCase> kCases = {
      {csv, "epoch,loss,step\n0,.5,9\n0,,10\n\n1,NaN,100",
       "epoch 9:0 10:0 100:1; loss 9:0.5 100:NaN"},
      {csv, "  epoch,  loss,ok\n  1,  -INF,True\n", "loss 1:-Infinity"},
      {csv, "step,loss\n5,1\n6,2\n3,3\n3,4\n", "loss 5:1 6:2 | 3:3 3:4"},
      {csv, "step,loss\n10.0,1\n1e3,2\n9007199254740993,3\n",
       "loss 10:1 1000:2 9007199254740993:3"},
      {csv,
       "step,loss\n1,1\n1.5,2\n1e30,3\n,4\n",
       "loss 1:1",
       {"2 bad_step line 3", "1 no_step line 5"}},
      {csv, ",step,loss,loss,\n0,7,1,2,3\n", "loss 7:1; loss.1 7:2"},
      {csv, "# step,loss\n1,2,\n", "loss 1:2"},
      {csv, "Run 7\nstep,loss\n1,2\n", "loss 1:2", {"1 no_header line 1"}},
      {csv, "step,loss\n1,1\nstep,loss\n2,2\nacc,step,loss\n9,3,3\n", "acc 3:9; loss 1:1 2:2 3:3"},
      {csv, "step,loss,kind\n1,1,step\n,2,epoch\n3,3,x\n", "loss 1:1 3:3", {"1 no_step line 3"}},
      {csv,
       "step,a,b\n1,2\n2,1,2,3\n3,4,5\n4,1",
       "a 3:4; b 3:5",
       {"2 bad_line line 2 has 2 cells where the header has 3", "1 truncated line 5"}},
      {csv,
       "step,loss\n<<<<<<< HEAD\n1,1\n=======\n2,2\n>>>>>>> b\n",
       "loss 1:1 2:2",
       {"3 merge_conflict line 2"}},
      {csv,
       "step,loss\n1,1\n2,0.1\0\0\0\0"
       "3,3\n"s,
       "loss 1:1 3:3",
       {"1 damaged line 3"}},
      {csv, "step,\"a,\"\"b\"\"\",c\n1,2,\"[1,\n2,3]\"\n2,\"3\",\"x\n\ny\"", "a,\"b\" 1:2 2:3"},
      {csv,
       "step,loss,c\n1,1,\"[1, 2\n2,2,\"[3]\"\n3,3,\n",
       "loss 2:2 3:3",
       {"1 bad_line line 2 opens a quote"}},
      {csv,
       "\xEF\xBB\xBFsep=;\r\nstep;loss;b\r\n1;1,234;5,00E-05\r\n;;\r\n2;1.234,5;\xE2\x88\x92"
       "2\r\n",
       "b 1:5e-05 2:-2; loss 1:1.234 2:1234.5"},
      {csv, "step;loss\r1;0.5\r2;1.234\r", "loss 1:0.5 2:1.234"},
      {csv, "step,loss\n1,\"0,5\"\n2,\"1,234\"\n", "loss 1:0.5 2:1.234"},
      {csv,
       "\xFF\xFEs\0t\0e\0p\0\t\0x\0\r\0\n\0"
       "1\0\t\0"
       "2\0"s,
       "x 1:2"},
      {csv,
       "step,n,loss\n1,\"1,234\",0.5\n",
       "loss 1:0.5",
       {"1 bad_number line 2 has '1,234' under 'n', which may have a thousands"}},
      {csv,
       "step;loss\n999;1\n1.000;2\n",
       "loss 999:1",
       {"1 bad_number line 3", "1 no_step line 3"}},
      {csv, "step;a\n1;2.345.678\n", "", {"1 bad_number line 2"}},
      {csv,
       "step;a;date\n1;01. Mai;2025-01-02\n2;3;2025-01-03\n3;#NAME?;\n",
       "a 2:3",
       {"2 bad_number line 2 has '01. Mai' under 'a'"}},
      {csv,
       "step,pr\xE9"
       "c\n1,2\n",
       "pr\xE9"
       "c 1:2",
       {"1 not_utf8 line 1"}},
      {csv, "timesteps_total,training_iteration,config/lr,loss\n,1,3,4\n", "ray/tune/loss 1:4"},
      {json,
       R"({"step": 1, "a": {"b": NaN, "c": [1], "\u00e9": -Infinity}, "s": "NaN", "t": true})"
       "\n\n"
       R"({"a": {"b": 1, "b": 2}, "step": 20, "n": null})",
       "a/b 1:NaN 20:2; a/\xC3\xA9 1:-Infinity"},
      {json,
       "{\"step\":1,\"a\":1}\n{\"step\":2,\"a\":{\"step\":3}\n[1]\n{\"a\":4}\n{\"step\":5,\"a\":5",
       "a 1:1",
       {"2 bad_line line 2", "1 no_step line 4", "1 truncated line 5"}},
      {json,
       "{\"epoch\":0,\"a\":1}\n{\"epoch\":1,\"step\":8,\"a\":2}\n",
       "a 8:2; epoch 8:1",
       {"1 late_step line 2"}},
      {json, R"({"training_iteration":1,"timesteps_total":64,"config":{"lr":1}})",
       "ray/tune/training_iteration 64:1"},
      {state,
       R"({"a": {"log_history": [{"step": 1, "x": 1}]}, "b": "]\",", "log_history": [{"loss": 1, "epoch": 0.5, "step": 5}, {"eval_loss": NaN, "test_f1": 2, "step": 5}]})",
       "eval/loss 5:NaN; test/f1 5:2; train/epoch 5:0.5; train/loss 5:1"},
      {state,
       "{\"log_history\": [\n{\"loss\": 1, \"step\": 1},\n{\"loss\" 2},\n{\"loss\": 3, \"st",
       "train/loss 1:1",
       {"1 bad_line line 3", "1 truncated line 4"}},
      {json,
       R"({"step": 1, "a": 2, "id": "7", "loss": "0.5"})",
       "a 1:2",
       {"1 bad_number line 1 has a number in quotes under 'loss'"}},
      {state, "{}", "", {"1 no_history"}},
  };
  return kCases;
}

TEST(TextLog, GivesThePointsAndNamesWhatItPassedOver) {
  for (const auto& [name, content, points, notices] : LogCases()) {
    SCOPED_TRACE(content);
    OpenLog log(name);
    EXPECT_EQ(log.Grow(content).Points(), points);
    std::vector<testing::Matcher<std::string>> starts;
    starts.reserve(notices.size());
    for (const std::string& notice : notices) starts.emplace_back(testing::StartsWith(notice));
    EXPECT_THAT(log.Notices(), testing::ElementsAreArray(starts));
  }
}

TEST(TextLog, FollowingInAnyBlocksIsLikeReadingAfresh) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    for (const LogCase& sample : LogCases()) {
      std::string content = sample.content;
      for (int change = 0; change < round % 4; ++change) {
        content[random.Below(content.size())] = content[random.Below(content.size())];
      }
      OpenLog followed(sample.name);
      for (size_t size = 0; size < content.size();) {
        const Bytes more = Bytes(content).substr(size, 1 + random.Below(round < 4 ? 1 : 30));
        size += more.size();
        followed.Grow(more, 1 + random.Below(9));
        if (random.OneIn(4)) followed.Grow("");
        OpenLog afresh(sample.name);
        afresh.Grow(content.substr(0, size));
        ASSERT_EQ(followed.Points(), afresh.Points()) << content.substr(0, size);
        ASSERT_EQ(followed.Notices(), afresh.Notices()) << content.substr(0, size);
        ASSERT_EQ(followed.run.statements, afresh.run.statements);
      }
    }
  }
}

TEST(TextLog, OnlyAUnixTimeIsAWallTime) {
  OpenLog log("a.csv");
  log.Grow("step,loss,timestamp\n1,1,12.5\n2,1,1750000000");
  EXPECT_EQ(log.run.start_time, 1750000000);
  log.Grow("500\n");
  EXPECT_TRUE(std::isnan(log.run.series[0].wall_time(0)));
  EXPECT_EQ(log.run.series[0].wall_time(1), 1750000000.5);
  EXPECT_EQ(log.run.start_time, 1750000000.5);
}

TEST(TextLog, AStatesPlainValuesAreItsStatements) {
  OpenLog log("trainer_state.json");
  log.Grow(R"({"best_metric": NaN, "best": "a,  \"b\"", "log_history": [], "list": [1],
              "max_steps": 120 })");
  const std::map<std::string, std::string> expected = {
      {"best", R"("a,  \"b\"")"}, {"best_metric", R"("NaN")"}, {"max_steps", "120"}};
  EXPECT_EQ(log.run.statements, expected);
  EXPECT_THAT(log.Notices(), IsEmpty());
}

TEST(TextLog, WhatPassesALimitCostsNothingElse) {
  std::string wide = R"({"step":3,"a":3)";
  for (size_t i = 0; i < kMaxLogColumns; ++i) wide += ",\"" + std::to_string(i) + "\":null";
  OpenLog log("a.jsonl");
  log.Grow(std::string(kMaxLogLineBytes + 1, ' ') + "\n", 1 << 20);
  log.Grow(R"({"step":2,"a":)" + std::string(100'000, '[') + "\n" + wide + "}\n");
  EXPECT_EQ(log.Points(), "a 3:3");
  EXPECT_THAT(log.Notices(),
              ElementsAre(HasSubstr("too_large line 1"), HasSubstr("too_deep line 2"),
                          HasSubstr("too_wide line 3")));
}

struct LogSearch {
  explicit LogSearch(const std::map<std::string, std::string>& files) {
    Paths paths;
    for (const auto& [path, content] : files) paths.insert(path);
    for (std::vector<FileHead> at_hand;; ++rounds) {
      Heads heads(at_hand);
      Discovery found;
      logs = FindTextLogs(paths, heads, found);
      const std::vector<WantedHead> wanted = heads.wanted();
      for (const auto& [path, size] : wanted) {
        at_hand.push_back({path, {files.at(path).substr(0, size)}, size});
      }
      if (!wanted.empty()) continue;
      reads = at_hand.size();
      for (const FoundTextLog& log : logs) names.push_back(log.path);
      for (const Problem& problem : found.problems)
        notices.push_back(problem.path + ": " + problem.message);
      return;
    }
  }

  std::vector<FoundTextLog> logs;
  std::vector<std::string> names;
  std::vector<std::string> notices;
  size_t reads = 0;
  size_t rounds = 0;
};

constexpr char kKerasLog[] = "epoch,loss\n0,1\n";

TEST(FindTextLogs, NeedsAStepAndEitherALossOrATrainersName) {
  const LogSearch search({
      {"a/history.CSV", kKerasLog},
      {"a/header-only.tsv", "step\tval_LOSS\n"},
      {"a/progress.csv", "time/total_timesteps,reward\n1,2\n"},
      {"a/settings-first.jsonl", R"({"a":")" + std::string(4070, 'x') +
                                     "\"}\n"
                                     R"({"step":1,"acc":1,"loss":2})"},
      {"a/wide.csv",
       "loss," + std::string(9000, ',') + "step\n1," + std::string(9000, ',') + "1\n"},
      {"data/claims.csv", "id,loss\n1,2\n"},
      {"data/payments.csv", "step,amount\n1,2\n"},
      {"data/results.csv", "date,score\n1,2\n"},
      {"data/list.json", "[\n{\"step\":1,\"loss\":2}\n]"},
      {"data/metrics.json", "{\n\"step\": 1,\n\"loss\": 2\n}"},
      {"data/train.log", "INFO epoch 0, loss 1.3\nINFO epoch 1, loss 1.2\n"},
      {"export/metrics.csv", "run,tag,step,wall_time,value,superseded\na,loss,1,2,3,false\n"},
      {"export/run-a-tag-loss.csv", "Wall time,Step,Value\n1,2,3\n"},
      {"node_modules/a/metrics.csv", kKerasLog},
      {"a/.ipynb_checkpoints/history.csv", kKerasLog},
  });
  EXPECT_THAT(search.names, ElementsAre("a/header-only.tsv", "a/history.CSV", "a/progress.csv",
                                        "a/settings-first.jsonl", "a/wide.csv"));
  EXPECT_THAT(search.notices, IsEmpty());
}

TEST(FindTextLogs, SaysWhyWhatSeemsALogIsNone) {
  const auto why = [](const std::string& path, const std::string& content) {
    const LogSearch search({{path, content}});
    EXPECT_THAT(search.names, IsEmpty());
    return search.notices.at(0);
  };
  EXPECT_THAT(why("a.csv", "epoch,loss\n0,1\n0.5,1\n1,1\n"), HasSubstr("fractions"));
  EXPECT_THAT(why("a.csv", "Epoch,Loss\n0,1\n"), HasSubstr("no step column"));
  EXPECT_THAT(why("a.csv", "epoch,loss\n0,1,5\n"), HasSubstr("line 2 has 3 cells"));
  EXPECT_THAT(why("metrics.json", R"([{"step": 1, "loss": 2}])"), HasSubstr("one JSON list"));
  EXPECT_THAT(why("a.jsonl", "{\"step\": \"1\", \"loss\": \"2\"}\n"), HasSubstr("in quotes"));
  EXPECT_THAT(why("metrics.csv", ""), HasSubstr("empty"));
  EXPECT_THAT(why("result.json", std::string(2 << 20, '{')), HasSubstr("1,048,576 bytes"));
  EXPECT_THAT(why("trainer_state.json", "version https://git-lfs.github.com/spec/v1\n"),
              HasSubstr("git lfs pull"));
}

TEST(FindTextLogs, GivesTheStepOfAState) {
  const LogSearch search({{"a/trainer_state.json", R"({"global_step": 150, "log_history": [)"},
                          {"checkpoint-7/trainer_state.json", R"({"log_history": [{"step": 1}]})"},
                          {"checkpoint-9/trainer_state.json", ""}});
  ASSERT_EQ(search.logs.size(), 3U);
  EXPECT_EQ(search.logs[0].state_step, 150);
  EXPECT_EQ(search.logs[1].state_step, 7);
  EXPECT_EQ(search.logs[2].state_step, -1);
}

TEST(FindTextLogs, ADatasetCostsFewReadsAndCrowdsOutNoLog) {
  std::map<std::string, std::string> files = {{"data/zz_history.csv", kKerasLog}};
  for (int i = 0; i < 3000; ++i) files["data/" + std::to_string(i) + ".json"] = "{}";
  for (int i = 0; i < 500; ++i) files["sweep/" + std::to_string(i) + ".csv"] = kKerasLog;
  const LogSearch search(files);
  EXPECT_EQ(search.logs.size(), 501U);
  EXPECT_LE(search.reads, 502 + kMaxMissesInFolder);
  EXPECT_LE(search.rounds, 4U);
  EXPECT_THAT(search.notices,
              ElementsAre(AllOf(HasSubstr("data/"), HasSubstr("2,898 other files were not"))));

  files = {{"z/metrics.csv", kKerasLog}};
  for (int i = 0; i < 3000; ++i) files[std::to_string(i) + "/a.json"] = "{}";
  const LogSearch spread(files);
  EXPECT_THAT(spread.names, ElementsAre("z/metrics.csv"));
  EXPECT_LE(spread.reads, 2 + kMaxMissesInAll);
}

}  // namespace
}  // namespace loupe
