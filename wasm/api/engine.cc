#include "api/engine.h"

#include <new>

#include "api/query.h"

namespace loupe {
namespace {

constexpr size_t kInputBytes = 1 << 20;

const std::map<std::string, Query>& Queries() {
  static const QueryTable kTable = [] {
    QueryTable table;
    for (const auto add :
         {AddUnitQueries, AddRunQueries, AddSummaryQueries, AddHparamQueries, AddTableQueries,
          AddDumpQueries, AddListQueries, AddDetailQueries, AddWhyQueries, AddTensorQueries}) {
      add(table);
    }
    return table;
  }();
  return kTable.queries();
}

std::optional<Problem> Answer(const std::string& name, const Scope& scope,
                              const std::string& arguments, JsonOut reply) {
  const auto query = Queries().find(name);
  if (query == Queries().end()) return BadRequest("There is no query '" + name + "'.");
  try {
    std::optional<Problem> problem;
    JsonIn::Document(arguments,
                     [&](JsonIn in) { problem = query->second.answer(scope, in, reply); });
    return problem;
  } catch (const std::bad_alloc&) {
    return Problem{.code = "out_of_memory",
                   .message = "This needs more than the 4 GB that WebAssembly can address."};
  } catch (const std::exception& error) {
    return BadRequest("Query '" + name + "' was refused: " + error.what() + ".");
  }
}

}  // namespace

std::string Engine::Ask(const std::string& query, uint32_t unit, const std::string& arguments) {
  attachment_.clear();
  return JsonOut::Document(attachment_, [&](JsonOut out) {
    const auto problem = Answer(query, {workspace_, memo_, unit}, arguments, out.Member("reply"));
    const std::vector<ByteRange> needs = workspace_.cache().EndAttempt();
    if (!needs.empty()) {
      out.MakeObject();
      Encode(needs, out.Member("needs"));
    } else if (problem) {
      out.MakeObject();
      Encode(*problem, out.Member("problem"));
    }
  });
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
  Describe<ByteRange>(types);
  std::string text = "// Written by the build from the C++ structs.\nexport type Queries = {\n";
  for (const auto& [name, query] : Queries()) {
    text.append("  \"").append(name).append("\": ").append(query.describe(types)) += ";\n";
  }
  text += "};\n";
  for (const auto& [name, definition] : types) {
    text.append("export type ").append(name).append(" = ").append(definition) += ";\n";
  }
  return text;
}

}  // namespace loupe
