// The table of everything that TypeScript can ask. A query is a function from one struct to
// another, and the build writes the TypeScript types of both, and the query's flags, into #api.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "rpc/codec.h"
#include "rpc/job.h"

namespace loupe {

struct Scope;  // What a query works on: see workspace/scope.h.

// For a query without arguments, or without a reply.
struct Nothing {
  static constexpr std::string_view kTypeName = "Nothing";
  static constexpr std::string_view kFieldNames{};
  static TypeList<> WithFields(LocateFields /*locate*/) { return {}; }
};

// The launcher's units serve every page that connects, so a query is closed to pages by default.
struct QueryFlags {
  // Whether pages may ask it of the launcher. Such a query must change nothing that another page
  // sees, and must be safe to repeat after its reply was lost.
  bool is_for_pages = false;

  // A member of the reply that a page only hands on to another query. The launcher keeps it, and
  // sends the page a ticket in its place.
  const char* handed_on = nullptr;
};

constexpr QueryFlags kForPages{.is_for_pages = true};

struct Query {
  using AnyFunction = void (*)();

  const TypeLayout* arguments = nullptr;
  const TypeLayout* reply = nullptr;  // For a job, the type of each step's value.
  QueryFlags flags;

  // One of `answer` and `begin` is set. It decodes the arguments and calls `function`.
  AnyFunction function = nullptr;
  std::optional<Problem> (*answer)(AnyFunction, const Scope&, JsonIn, JsonOut) = nullptr;
  Result<std::unique_ptr<AnyJob>> (*begin)(AnyFunction, const Scope&, JsonIn) = nullptr;
};

class QueryTable {
 public:
  // Registers a query, whose name must be unique. `function` is called again from the start after a
  // pending read, so it must be safe to repeat.
  template <typename Arguments, typename Reply>
  void Add(const char* name, Result<Reply> (*function)(const Scope&, const Arguments&),
           QueryFlags flags = {}) {
    Query& query = Insert(name, kLayout<Arguments, Use::kDecoded>, kLayout<Reply>, flags);
    query.function = reinterpret_cast<Query::AnyFunction>(function);
    query.answer = [](Query::AnyFunction any, const Scope& scope, JsonIn in,
                      JsonOut out) -> std::optional<Problem> {
      Arguments arguments{};
      Decode(in, arguments);
      const Result<Reply> reply = reinterpret_cast<decltype(function)>(any)(scope, arguments);
      if (!reply) return reply.problem();
      Encode(*reply, out);
      return std::nullopt;
    };
  }

  // `function` begins the job, and may be pending as any query may.
  template <typename Arguments, typename Value>
  void AddJob(const char* name, NewJob<Value> (*function)(const Scope&, const Arguments&),
              QueryFlags flags = {}) {
    Query& query = Insert(name, kLayout<Arguments, Use::kDecoded>, kLayout<Value>, flags);
    query.function = reinterpret_cast<Query::AnyFunction>(function);
    query.begin = [](Query::AnyFunction any, const Scope& scope,
                     JsonIn in) -> Result<std::unique_ptr<AnyJob>> {
      Arguments arguments{};
      Decode(in, arguments);
      ASSIGN_OR_RETURN(std::unique_ptr<AnyJob> job,
                       reinterpret_cast<decltype(function)>(any)(scope, arguments));
      return job;
    };
  }

  const std::map<std::string, Query>& queries() const { return queries_; }

  // The text of #api. `types` may hold further definitions for it.
  std::string AsTypeScript(TypeDefinitions types) const;

 private:
  Query& Insert(const char* name, const TypeLayout& arguments, const TypeLayout& reply,
                QueryFlags flags);

  std::map<std::string, Query> queries_;
};

// The one table of the program, which is filled during static initialisation.
QueryTable& AllQueries();

// Each *_queries.cc makes its queries known by defining one of these.
struct QueryGroup {
  explicit QueryGroup(void (*add)(QueryTable&)) { add(AllQueries()); }
};

}  // namespace loupe
