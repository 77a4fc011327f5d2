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
  attachment_.clear();
  try {
    return JsonOut::Document(attachment_, [&](JsonOut out) {
      const auto problem = Answer(query, {workspace_, memo_, unit}, arguments, request_attachment_,
                                  out.Member("reply"));
      const std::vector<ByteRange> needs = workspace_.cache().EndAttempt();
      if (!needs.empty()) {
        out.MakeObject();
        return Encode(needs, out.Member("needs"));
      }
      std::string().swap(request_attachment_);
      if (!problem) return;
      out.MakeObject();
      Encode(*problem, out.Member("problem"));
    });
  } catch (const std::bad_alloc&) {
    std::string().swap(attachment_);
    return JsonOut::Document(attachment_,
                             [](JsonOut out) { Encode(OutOfMemory(), out.Member("problem")); });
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
