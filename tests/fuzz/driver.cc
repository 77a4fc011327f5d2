#include "driver.h"
#include "rpc/json.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace loupe::fuzz {
namespace {

bool Has(Bytes text, Bytes part) { return text.find(part) != Bytes::npos; }

std::string Filled(Bytes pattern, const std::vector<std::string>& values) {
  std::string text;
  auto value = values.begin();
  for (const char letter : pattern) {
    letter == '$' ? text += * value++ : text += letter == '\'' ? '"' : letter;
  }
  return text;
}

// The engine turns an exception into a refusal. A stale or guessed name is the driver's own fault.
bool IsFinding(Bytes answer) {
  if (!answer.starts_with(R"({"problem")")) return false;
  if (Has(answer, R"("code":"out_of_memory")") || Has(answer, R"("code":"pending")")) return true;
  // The bare quotes keep a name in the input, which the fuzzer can make anything, from matching.
  return Has(answer, R"("message":"There is no query)") ||
         (Has(answer, R"("message":"Query ')") && !Has(answer, "refused: no such "));
}

}  // namespace

std::set<std::string>& AnsweredQueries() {
  static std::set<std::string> answered;
  return answered;
}

void Fail(const std::string& why) {
  std::fprintf(stderr, "FINDING: %.600s\n", why.c_str());
  std::abort();
}

std::vector<std::string> ValuesOf(Bytes reply, Bytes key, size_t most) {
  const std::string mark = "\"" + std::string(key) + "\":";
  std::vector<std::string> values;
  for (size_t at = 0; values.size() < most && (at = reply.find(mark, at)) != Bytes::npos;) {
    const size_t begin = at += mark.size();
    if (reply[begin] == '"') {
      for (++at; reply[at] != '"'; ++at) at += reply[at] == '\\';
      ++at;
    } else {
      at = reply.find_first_not_of("0123456789+-.e", begin);
    }
    if (at > begin) values.emplace_back(reply.substr(begin, at - begin));
  }
  return values;
}

std::string ReplyIn(Bytes answer) {
  std::string value;
  JsonIn::Parse(answer, [&](JsonIn root) {
    const JsonIn member = root.Member("reply");
    if (!member.is_absent()) value = member.Spelled();
  });
  return value;
}

Driver::Driver(Bytes format, std::vector<NamedFile> files, const std::string& log,
               const std::string& configs)
    : format_(format), files_(std::move(files)) {
  const std::string opened =
      Ask("unit.open",
          "{'name':'.','format':'$','logs':[" + log + "],'configs':[" + configs + "],'files':[$]}",
          {format_, QuotedPaths()});
  unit_ = std::stoul(ValuesOf(opened, "unit").at(0));
  for (uint32_t file = 0; file < files_.size(); ++file) {
    const std::vector pass = {std::to_string(file), std::to_string(files_[file].content.size())};
    const std::string begun = Ask("unit.begin_file", "{'file':$,'size':$}", pass);
    if (ValuesOf(begun, "reply").at(0) == "0") Feed(file);
    Ask("unit.end_file", "{'file':$}", pass);
  }
}

std::string Driver::QuotedPaths() const {
  std::string paths;
  for (const NamedFile& file : files_) paths += (paths.empty() ? "\"" : ",\"") + file.path + "\"";
  return paths;
}

// In blocks of a size that varies with the input, so that records are cut anywhere.
void Driver::Feed(uint32_t file) {
  Bytes left = files_[file].content;
  const size_t block = 1 + left.size() * 31 % 1500;
  while (!left.empty()) {
    const size_t size = left.copy(engine_.Input().data(), block);
    if (!engine_.Feed(unit_, file, size)) Fail("a block was refused");
    left.remove_prefix(size);
  }
}

std::string Driver::Ask(const std::string& query, Bytes pattern,
                        const std::vector<std::string>& values) {
  constexpr int kMostAttempts = 100;
  const std::string arguments = Filled(pattern, values);
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    std::string answer = engine_.Ask(query, unit_, arguments);
    if (IsFinding(answer)) Fail(answer.append(" for ").append(query).append(arguments));
    if (answer.starts_with(R"({"reply")"))
      AnsweredQueries().insert(query.substr(0, query.find('@')));
    if (!answer.starts_with(R"({"needs")")) return answer;
    const auto files = ValuesOf(answer, "file");
    const auto offsets = ValuesOf(answer, "offset");
    const auto sizes = ValuesOf(answer, "size");
    for (size_t i = 0; i < files.size(); ++i) {
      const ByteRange range{static_cast<uint32_t>(std::stoul(files[i])), std::stoull(offsets[i]),
                            std::stoull(sizes[i])};
      const std::string& content = files_.at(range.file).content;
      if (range.offset + range.size > content.size()) Fail(query + " reads past a file's end");
      content.copy(engine_.Supply(range).data(), range.size, range.offset);
    }
  }
  Fail(query + " never has the bytes that it needs");
}

std::string Driver::Run(const std::string& job, Bytes pattern,
                        const std::vector<std::string>& values, int most_steps) {
  const std::string arguments = Filled(pattern, values);
  std::string answer;
  for (int step = 0; step < most_steps; ++step) {
    answer = Ask(job, "{'job':1,'step':$,'args':$}", {std::to_string(step), arguments});
    if (!answer.ends_with(R"("is_done":false}})")) break;
  }
  Ask("job.end", "{'job':1}");
  return answer;
}

void Driver::AttachLastArrays() {
  const Bytes arrays = engine_.attachment();
  arrays.copy(engine_.Attach(arrays.size()).data(), arrays.size());
}

void Driver::Discover() {
  Ask("discover", "{'paths':[$]}", {QuotedPaths()});
  Ask("discover.companions", "{'name':'$','neighbours':{'paths':[$]}}",
      {files_[0].path, QuotedPaths()});
  Listing listing;
  for (const auto& [path, content] : files_) {
    listing.paths.push_back(path);
    listing.heads.push_back({path, {content}, UINT32_MAX});
  }
  loupe::Discover(listing);
  FindCompanions({files_[0].path, listing});
}

void Driver::ExtendAndClose() {
  Ask("unit.extend", "{'format':'$','files':[$,'more']}", {format_, QuotedPaths()});
  Ask("unit.close");
}

std::string Driver::OfLog(const std::string& query) {
  const std::string listed = Ask("training.list");
  return query + "@" + ValuesOf(listed.substr(listed.rfind(R"("logs":)")), "address").at(0);
}

void Driver::Export() {
  Run(format_ == "training" ? OfLog("unit.export") : "unit.export");
  Ask("unit.problems");
}

}  // namespace loupe::fuzz
