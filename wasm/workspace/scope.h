// What a query works on. A file of queries includes this, and the models that it reads.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "rpc/query.h"
#include "workspace/workspace.h"

namespace loupe {

struct Run;
struct Training;
struct TrainingLog;

// A request that names something that does not exist is a mistake of the caller, not of a file, so
// these throw, and the engine refuses the request. A job may keep a copy of its scope.
struct Scope {
  Workspace& workspace;
  uint32_t unit_id;
  uint32_t address = 0;  // Which of a training's runs is meant: see Trainings.

  Unit& unit() const { return Required(workspace.Find(unit_id), "unit"); }

  // As Unit::Cached().
  template <typename T>
  std::optional<T>& Cached() const {
    return unit().Cached<T>(address);
  }

  // Null if the unit is no training.
  const Run* FindRun() const;

  // As in Contents, but never null.
  Trainings& trainings() const { return Required(unit().contents().trainings(), "run"); }
  Configs& configs() const { return Required(unit().contents().configs(), "run"); }
  const Training& training() const;
  const TrainingLog& log() const;
  const Run& run() const { return Required(FindRun(), "run"); }
  const Dump& dump() const { return Required(unit().contents().dump(), "dump"); }
  const Trace& trace() const { return Required(unit().contents().trace(), "profile"); }
  const GraphSet& graphs() const;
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
