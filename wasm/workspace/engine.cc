#include "workspace/engine.h"

#include <new>

#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kInputBytes = 1 << 20;

Problem OutOfMemory() {
  return {.code = "out_of_memory",
          .message = "This needs more than the 4 GB that WebAssembly can address."};
}

// What is parsed only when a view asks shows its damage only then.
void NoteLateDamage(Unit& unit, const Problem& problem) {
  if (problem.path.empty() || problem.code == "unreadable") return;
  if (unit.format().is_parsed_on_demand || problem.code == "bad_model") unit.ReportOnce(problem);
}

std::optional<Problem> StepJob(const Query& query, const Scope& scope, JsonIn in, JsonOut reply) {
  JobId id{scope.unit_id};
  uint32_t step = 0;
  Decode(in.Member("job"), id.number);
  Decode(in.Member("step"), step);
  JobTable& jobs = scope.workspace.jobs();
  if (step == 0 && !jobs.Has(id)) {
    ASSIGN_OR_RETURN(auto job, query.begin(query.function, scope, in.Member("args")));
    jobs.Add(id, std::move(job));
  }
  return jobs.Step(id, step, reply);
}

// The name of a query may end in "@" and an address, for Scope.
std::optional<Problem> Answer(const std::string& name, Scope scope, const std::string& arguments,
                              Bytes attachment, JsonOut reply) {
  const auto& queries = AllQueries().queries();
  const size_t mark = std::min(name.find('@'), name.size());
  const auto found = queries.find(name.substr(0, mark));
  if (found == queries.end()) return BadRequest("There is no query '" + name + "'.");
  const Query& query = found->second;
  try {
    if (mark < name.size()) scope.address = std::stoul(name.substr(mark + 1));
    std::optional<Problem> problem;
    const auto answer = [&](JsonIn in) {
      problem = query.begin != nullptr ? StepJob(query, scope, in, reply)
                                       : query.answer(query.function, scope, in, reply);
    };
    JsonIn::Document(arguments, answer, attachment);
    return problem;
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::exception& error) {
    return BadRequest("Query '" + name + "' was refused: " + error.what() + ".");
  }
}

}  // namespace

std::string Engine::Ask(const std::string& query, uint32_t unit, const std::string& arguments) {
  const auto instead = [this](const char* key, const auto& value) {
    std::string text = "{";
    std::string().swap(attachment_);
    Encode(value, JsonOut(text, attachment_).Member(key));
    return text + "}";
  };
  attachment_.clear();
  try {
    std::string text = "{";
    const auto problem = Answer(query, {workspace_, unit}, arguments, request_attachment_,
                                JsonOut(text, attachment_).Member("reply"));
    const std::vector<ByteRange> needs = workspace_.blocks().EndAttempt();
    if (!needs.empty()) return instead("needs", needs);
    std::string().swap(request_attachment_);
    if (!problem) return std::move(text += '}');
    if (Unit* asked = workspace_.Find(unit)) NoteLateDamage(*asked, *problem);
    return instead("problem", *problem);
  } catch (const std::bad_alloc&) {
    return instead("problem", OutOfMemory());
  }
}

std::span<char> Engine::Attach(size_t size) {
  try {
    request_attachment_.resize(size);
    return request_attachment_;
  } catch (const std::exception&) {
    return {};
  }
}

std::span<char> Engine::Supply(ByteRange range) {
  try {
    return workspace_.blocks().Supply(range);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

void Engine::Refuse(uint32_t file, std::string reason) {
  workspace_.blocks().Refuse(file, std::move(reason));
}

std::span<char> Engine::Input() {
  input_.resize(kInputBytes);
  return input_;
}

bool Engine::Feed(uint32_t unit, uint32_t file, size_t size) {
  try {
    workspace_.jobs().OnUnitRead(unit);
    Scope{workspace_, unit}.unit().Feed(file, Bytes(input_).substr(0, size));
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace loupe
