// Runs every seed, and a few mutations of each, without libFuzzer: replay CORPUS_FOLDER. It fails
// unless that has asked every query of the engine, so that none escapes the sanitizers.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "driver.h"
#include "mutator.h"
#include "rpc/query.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

constexpr unsigned kMutationsOfASeed = 3;

// Returns how many inputs it ran.
size_t Replay(Target target, const std::filesystem::path& folder) {
  size_t count = 0;
  const std::filesystem::directory_iterator listing(folder);
  for (const auto& file : std::set(begin(listing), end(listing))) {
    std::ostringstream seed;
    seed << std::ifstream(file.path(), std::ios::binary).rdbuf();
    for (unsigned i = 0; i <= kMutationsOfASeed; ++i) {
      const std::string input = i == 0 ? seed.str() : Mutated(seed.str(), i);
      if (const std::optional<Fields> fields = ParseFields(input)) {
        target(*fields);
        ++count;
      } else if (i == 0) {
        Fail(file.path().string() + " is no input");
      }
    }
  }
  return count;
}

}  // namespace
}  // namespace loupe::fuzz

// In place of libFuzzer's own, which the mutator calls for plain bytes.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t /*most*/) {
  static size_t calls = 0;
  ++calls;
  if (size > 0) data[calls * 7919 % size] ^= 1 << calls % 8;
  return size;
}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a finding.
int main(int argc, char** argv) {
  using namespace loupe::fuzz;
  if (argc != 2) Fail("name the folder that seeds.mjs wrote");
  for (const auto& [name, target] : kTargets) {
    const size_t count = Replay(target, std::filesystem::path(argv[1]) / name);
    std::printf("%s: %zu inputs\n", name.data(), count);
  }
  std::string unasked;
  for (const auto& [name, query] : loupe::AllQueries().queries()) {
    if (!AnsweredQueries().contains(name)) unasked += " " + name;
  }
  if (!unasked.empty()) Fail("no target got a reply to" + unasked);
  std::printf("All %zu queries were answered.\n", AnsweredQueries().size());
}
