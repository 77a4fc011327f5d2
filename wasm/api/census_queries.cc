// A second pass over a run that has been read, since a Run keeps neither the form of a value nor
// the order of events across tags.
#include "api/query.h"
#include "events/census.h"

namespace loupe {
namespace {

constexpr uint64_t kBlockBytes = 4 << 20;

struct CensusPass {
  explicit CensusPass(const std::string& tag) : census(tag) {}

  EventCensus census;
  Diagnostics repeated;  // The first pass has reported all of these.
  uint32_t file = 0;
  uint64_t offset = 0;
  std::optional<RecordScanner> scanner;
};

struct CensusRequest {
  std::string tag;
  LOUPE_FIELDS(CensusRequest, tag)
};

// Reads one block, so that memory stays small. Ask again, with the same tag, until it replies.
Result<std::optional<std::vector<KindCensus>>> TakeCensus(const Scope& scope,
                                                          const CensusRequest& request) {
  using Reply = std::optional<std::vector<KindCensus>>;
  scope.run();
  std::optional<CensusPass>& pass = scope.unit().Kept<CensusPass>();
  if (!pass) pass.emplace(request.tag);
  if (pass->file == scope.unit().files().size()) {
    Reply kinds = pass->census.Kinds();
    pass.reset();
    return kinds;
  }
  const File& file = scope.unit().files()[pass->file];
  if (!pass->scanner) {
    pass->scanner.emplace(pass->file, file.path(), pass->census, pass->repeated);
    pass->offset = pass->scanner->Begin(file.size());
  }
  if (pass->offset < file.size()) {
    const auto size = static_cast<size_t>(std::min(kBlockBytes, file.size() - pass->offset));
    const Result<SharedBytes> block = file.Read(pass->offset, size);
    if (block) {
      pass->scanner->Feed(block->bytes);
      pass->offset += size;
      return Reply();
    }
    if (IsPending(block.problem())) return block.problem();
    scope.unit().Report(block.problem());
  }
  pass->scanner->End();
  pass->scanner.reset();
  ++pass->file;
  return Reply();
}

const QueryGroup kQueries([](QueryTable& table) { table.Add("run.census", TakeCensus); });

}  // namespace
}  // namespace loupe
