// The one object that a host talks to, through bindings.cc or natively in tests.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "workspace/workspace.h"

namespace loupe {

// Every span and view that it returns is valid until the next call. A query that throws is answered
// with a problem.
class Engine {
 public:
  // Returns JSON with one of three keys: "reply"; "problem"; or "needs", a list of ByteRanges
  // for each of which the host calls Supply() or Refuse() before it asks again.
  //
  // The arguments of a job are {"job": NUMBER, "step": N, "args": ...}, and step 0 begins it.
  std::string Ask(const std::string& query, uint32_t unit, const std::string& arguments);

  // Returns memory into which the host copies the typed arrays of the next request. It is empty if
  // memory ran out.
  std::span<char> Attach(size_t size);

  // The typed arrays of the last reply.
  Bytes attachment() const { return attachment_; }

  // Returns memory into which the host copies a range that "needs" listed. It is empty if memory
  // ran out.
  std::span<char> Supply(ByteRange range);

  // Says that a file cannot be read. The query then gets an "unreadable" problem with this reason.
  void Refuse(uint32_t file, std::string reason);

  // Between the queries unit.begin_file and unit.end_file, the host copies each block of the file
  // to Input() and calls Feed(). If that returns false, memory ran out: close the unit.
  std::span<char> Input();
  bool Feed(uint32_t unit, uint32_t file, size_t size);

 private:
  Workspace workspace_;
  std::string input_;
  std::string request_attachment_;
  std::string attachment_;
};

}  // namespace loupe
