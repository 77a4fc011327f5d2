#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "api/engine.h"

namespace loupe::fuzz {

struct NamedFile {
  std::string path;  // Needs no escaping in JSON.
  std::string content;
};

// Stops the run, so that libFuzzer keeps the input.
[[noreturn]] void Fail(const std::string& why);

// The first values of a key anywhere in a reply, as JSON. They must be texts or numbers.
std::vector<std::string> ValuesOf(Bytes reply, Bytes key, size_t most = SIZE_MAX);

// Opens one unit and asks it what the views would. Beyond the sanitizers' findings, it fails if a
// query throws, runs out of memory or keeps asking for bytes.
class Driver {
 public:
  Driver(Bytes kind, std::vector<NamedFile> files);

  // Each "$" stands for the next of `values`, and each "'" for a double quote.
  std::string Ask(const std::string& query, Bytes pattern = "{}",
                  const std::vector<std::string>& values = {});

  // Asks up to `most` times, while the reply has `sign`.
  std::string AskWhile(Bytes sign, int most, const std::string& query, Bytes pattern = "{}",
                       const std::vector<std::string>& values = {});

  // Lets discovery see the first bytes of each file.
  void Discover();

  void Export();

  // Returns whether it is small. A few bytes may rightly stand for millions of equal elements.
  bool ViewTensor(const std::string& address, const std::string& slice = "\"\"");
  void ViewGraphs();
  void ViewEmbedding(const std::string& source);

 private:
  void Feed(uint32_t file);

  Engine engine_;
  uint32_t unit_ = 0;
  std::vector<NamedFile> files_;
};

}  // namespace loupe::fuzz
