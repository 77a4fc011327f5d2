#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "workspace/engine.h"

namespace loupe::fuzz {

struct NamedFile {
  std::string path;  // Needs no escaping in JSON.
  std::string content;
};

// Stops the run, so that libFuzzer keeps the input.
[[noreturn]] void Fail(const std::string& why);

// The first values of a key anywhere in a reply, as JSON. They must be texts or numbers.
std::vector<std::string> ValuesOf(Bytes reply, Bytes key, size_t most = SIZE_MAX);

// The reply as JSON, to hand to another query. Empty if the answer is a problem.
std::string ReplyIn(Bytes answer);

// The queries that have given a reply so far, to any driver.
std::set<std::string>& AnsweredQueries();

// Opens one unit and asks it what the views would. Beyond the sanitizers' findings, it fails if a
// query throws, runs out of memory or keeps asking for bytes.
class Driver {
 public:
  // `log` is the LogPlan of a training, and `configs` the items of its list, as patterns for Ask().
  Driver(Bytes format, std::vector<NamedFile> files, const std::string& log = "{'name':'.'}",
         const std::string& configs = "");

  // Each "$" stands for the next of `values`, and each "'" for a double quote.
  std::string Ask(const std::string& query, Bytes pattern = "{}",
                  const std::vector<std::string>& values = {});

  // Takes up to `most_steps` steps of a job, ends it, and returns the last answer.
  std::string Run(const std::string& job, Bytes pattern = "{}",
                  const std::vector<std::string>& values = {}, int most_steps = 1);

  // Hands the typed arrays of the last reply to the next request.
  void AttachLastArrays();

  // Lets discovery see each file.
  void Discover();

  // The query, addressed to the first log of a training.
  std::string OfLog(const std::string& query);

  void Export();

  // Gives the unit one more file, which is empty, and closes it.
  void ExtendAndClose();

  // Returns whether it is small. A few bytes may rightly stand for millions of equal elements.
  bool ViewTensor(const std::string& address, const std::string& slice = "\"\"");
  void ViewGraphs();
  void ViewEmbedding(const std::string& source);

 private:
  std::string QuotedPaths() const;
  void Feed(uint32_t file);

  Engine engine_;
  uint32_t unit_ = 0;
  std::string format_;
  std::vector<NamedFile> files_;
};

}  // namespace loupe::fuzz
