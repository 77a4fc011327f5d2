// One program holds all targets, and the environment variable FUZZ_TARGET picks one.
#include <cstdlib>

#include "driver.h"
#include "mutator.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

Target ChosenTarget() {
  const char* chosen = std::getenv("FUZZ_TARGET");
  for (const auto& [name, target] : kTargets) {
    if (chosen != nullptr && name == chosen) return target;
  }
  Fail("FUZZ_TARGET names no target");
}

}  // namespace
}  // namespace loupe::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const loupe::fuzz::Target kTarget = loupe::fuzz::ChosenTarget();
  if (const auto input = loupe::fuzz::ParseFields({reinterpret_cast<const char*>(data), size})) {
    kTarget(*input);
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  char* const text = reinterpret_cast<char*>(data);
  const std::string mutated = loupe::fuzz::Mutated({text, size}, seed);
  return mutated.size() > most ? size : mutated.copy(text, most);
}
