#include "api/engine.h"

#include <new>

#include "api/query.h"
#include "api/unpacking.h"

namespace loupe {
namespace {

constexpr size_t kInputBytes = 1 << 20;

Problem OutOfMemory() {
  return {.code = "out_of_memory",
          .message = "This needs more than the 4 GB that WebAssembly can address."};
}

// A model or a projector is parsed only when a view asks, so that is when its damage shows.
void NoteLateDamage(Unit& unit, const Problem& problem) {
  const UnitKind kind = unit.plan().kind;
  const bool is_parsed_late = kind == UnitKind::kModel || kind == UnitKind::kProjector;
  if (problem.path.empty() || problem.code == "unreadable") return;
  if (is_parsed_late || problem.code == "bad_model") unit.ReportOnce(problem);
}

std::optional<Problem> Answer(const std::string& name, const Scope& scope,
                              const std::string& arguments, Bytes attachment, JsonOut reply) {
  const auto& queries = AllQueries().queries();
  const auto query = queries.find(name);
  if (query == queries.end()) return BadRequest("There is no query '" + name + "'.");
  try {
    std::optional<Problem> problem;
    const auto answer = [&](JsonIn in) { problem = query->second.Answer(scope, in, reply); };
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
    const auto problem = Answer(query, {workspace_, memo_, unit}, arguments, request_attachment_,
                                JsonOut(text, attachment_).Member("reply"));
    const std::vector<ByteRange> needs = workspace_.cache().EndAttempt();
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
    return workspace_.cache().Supply(range);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

void Engine::Refuse(uint32_t file, std::string reason) {
  workspace_.cache().Refuse(file, std::move(reason));
}

std::span<char> Engine::Input() {
  input_.resize(kInputBytes);
  return input_;
}

bool Engine::Feed(uint32_t unit, uint32_t file, size_t size) {
  try {
    Scope{workspace_, memo_, unit}.unit().Feed(file, Bytes(input_).substr(0, size));
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::string Engine::DescribeQueries() {
  TypeDefinitions types;
  Describe(kLayout<ByteRange>, types);
  DescribeUnpacking(types);
  std::string text = "// Written by the build from the C++ structs.\nexport type Queries = {\n";
  for (const auto& [name, query] : AllQueries().queries()) {
    text.append("  \"")
        .append(name)
        .append("\": { args: ")
        .append(Describe(*query.arguments, types));
    text.append("; reply: ").append(Describe(*query.reply, types)) += " };\n";
  }
  text += "};\n";
  for (const auto& [name, definition] : types) {
    text.append("export type ").append(name).append(" = ").append(definition) += ";\n";
  }
  return text;
}

}  // namespace loupe
