#include "testing/host.h"

#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "rpc/codec.h"

namespace loupe {
namespace {

template <typename T>
T MemberOf(const std::string& json, std::string_view key) {
  T value{};
  JsonIn::Document(json, [&](JsonIn in) { Decode(in.Member(key), value); });
  return value;
}

}  // namespace

void Host::Load(const std::string& format, std::vector<HostFile> files) {
  Ask("unit.close");
  files_ = std::move(files);
  std::string paths;
  for (const HostFile& file : files_) paths += (paths.empty() ? "\"" : ",\"") + file.path + "\"";
  opened_ = MemberOf<OpenedUnit>(
      Ask("unit.open", R"({"name":".","format":")" + format +
                           R"(","logs":[{"name":"."}],"files":[)" + paths + "]}"),
      "reply");
  for (uint32_t file = 0; file < files_.size(); ++file) {
    Bytes left = files_[file].content;
    const std::string pass = R"({"file":)" + std::to_string(file);
    const std::string begun =
        Ask("unit.begin_file", pass + R"(,"size":)" + std::to_string(left.size()) + "}");
    left.remove_prefix(MemberOf<size_t>(begun, "reply"));
    while (!left.empty()) {
      const std::span<char> input = engine_.Input();
      const size_t size = left.copy(input.data(), input.size());
      if (!engine_.Feed(opened_.unit, file, size)) throw std::runtime_error("a block was refused");
      left.remove_prefix(size);
    }
    Ask("unit.end_file", pass + "}");
  }
}

std::string Host::Ask(const std::string& query, const std::string& arguments) {
  constexpr int kMostAttempts = 100;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    std::string answer = engine_.Ask(query, opened_.unit, arguments);
    if (!answer.starts_with(R"({"needs")")) return answer;
    for (const ByteRange& range : MemberOf<std::vector<ByteRange>>(answer, "needs")) {
      const std::string& content = files_.at(range.file - opened_.first_file).content;
      if (content.empty()) {
        engine_.Refuse(range.file, "it is gone.");
      } else {
        content.copy(engine_.Supply(range).data(), range.size, range.offset);
      }
    }
  }
  throw std::runtime_error(query + " never has the bytes that it needs");
}

std::string Host::Step(const std::string& job, uint32_t step, const std::string& arguments) {
  if (step == 0) ++job_;
  return Ask(job, R"({"job":)" + std::to_string(job_) + R"(,"step":)" + std::to_string(step) +
                      R"(,"args":)" + arguments + "}");
}

std::string Host::Run(const std::string& job, const std::string& arguments) {
  for (uint32_t step = 0;; ++step) {
    std::string answer = Step(job, step, arguments);
    if (JsonAt(answer, "reply/is_done") != "false") return answer;
  }
}

std::string Host::Export(size_t most_bytes) {
  const std::string log = JsonAt(Ask("training.list"), "reply/logs/0/address");
  const std::string query = log == "null" ? "unit.export" : "unit.export@" + log;
  std::string text;
  for (uint32_t step = 0; text.size() < most_bytes; ++step) {
    const std::string answer = Step(query, step, "{}");
    if (!answer.starts_with(R"({"reply")")) throw std::runtime_error(answer);
    if (engine_.attachment().empty()) break;
    text += engine_.attachment();
  }
  return text;
}

bool IsJson(const std::string& text) {
  try {
    JsonIn::Document(text, [](JsonIn /*in*/) {});
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::string JsonAt(const std::string& json, std::string_view path) {
  std::string found;
  JsonIn::Document(json, [&](JsonIn in) {
    for (const std::string_view step : Split(path, "/")) {
      if (in.is_absent()) break;
      const bool is_index = step.find_first_not_of("0123456789") == std::string_view::npos;
      in = is_index ? in.At(std::stoul(std::string(step))) : in.Member(step);
    }
    found = in.Spelled();
  });
  return found;
}

}  // namespace loupe
