#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "api/codec.h"
#include "api/scope.h"
#include "base/result.h"

namespace loupe {

struct Nothing {
  static constexpr std::string_view kTypeName = "Nothing";
  static constexpr std::string_view kFieldNames{};
  static std::tuple<> Fields() { return {}; }
};

struct Query {
  std::function<std::optional<Problem>(const Scope&, JsonIn arguments, JsonOut reply)> answer;
  std::string (*describe)(TypeDefinitions&);
};

class QueryTable {
 public:
  template <typename Arguments, typename Reply>
  void Add(const std::string& name, Result<Reply> (*function)(const Scope&, const Arguments&)) {
    const auto answer = [function](const Scope& scope, JsonIn in,
                                   JsonOut out) -> std::optional<Problem> {
      Arguments arguments;
      Decode(in, arguments);
      const Result<Reply> reply = function(scope, arguments);
      if (!reply) return reply.problem();
      Encode(*reply, out);
      return std::nullopt;
    };
    const auto describe = [](TypeDefinitions& types) {
      return "{ args: " + Describe<Arguments>(types) + "; reply: " + Describe<Reply>(types) + " }";
    };
    queries_[name] = {answer, describe};
  }

  const std::map<std::string, Query>& queries() const { return queries_; }

 private:
  std::map<std::string, Query> queries_;
};

// One for each *_queries.cc.
void AddUnitQueries(QueryTable& table);
void AddRunQueries(QueryTable& table);
void AddSummaryQueries(QueryTable& table);
void AddHparamQueries(QueryTable& table);
void AddTableQueries(QueryTable& table);
void AddDumpQueries(QueryTable& table);
void AddListQueries(QueryTable& table);
void AddDetailQueries(QueryTable& table);
void AddWhyQueries(QueryTable& table);
void AddTensorQueries(QueryTable& table);

}  // namespace loupe
