// What a query works on. A file of queries includes this, and the models that it reads.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "rpc/query.h"
#include "workspace/workspace.h"

namespace loupe {

// A request that names something that does not exist is a mistake of the caller, not of a file, so
// these throw, and the engine refuses the request. A job may keep a copy of its scope.
struct Scope {
  Workspace& workspace;
  uint32_t unit_id;

  Unit& unit() const { return Required(workspace.Find(unit_id), "unit"); }

  // As in Contents, but never null.
  const Run& run() const { return Required(unit().contents().run(), "run"); }
  const Dump& dump() const { return Required(unit().contents().dump(), "dump"); }
  const GraphSet& graphs() const { return Required(unit().contents().graphs(), "graph"); }
  Result<const Weights*> weights() const {
    ASSIGN_OR_RETURN(const Weights* opened, unit().contents().weights());
    return &Required(opened, "checkpoint");
  }
  Result<const Projector*> projector() const {
    ASSIGN_OR_RETURN(const Projector* opened, unit().contents().projector());
    return &Required(opened, "projector");
  }

  // Returns an index from a request, if it is below `count`.
  static uint32_t Checked(uint32_t index, size_t count, const char* what) {
    if (index >= count) throw std::out_of_range(std::string("no such ") + what);
    return index;
  }

 private:
  template <typename T>
  static T& Required(T* pointer, const char* what) {
    if (pointer == nullptr) throw std::out_of_range(std::string("no such ") + what);
    return *pointer;
  }
};

}  // namespace loupe
