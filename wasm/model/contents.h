// What a unit holds, whichever format it was read from. Features reach every model through this.
#pragma once

#include "base/result.h"

namespace loupe {

class Configs;
struct Dump;
class GraphSet;
struct Projector;
class Trace;
class Trainings;
class Weights;

// Each member gives null unless the unit holds such a model. The unit owns the models.
class Contents {
 public:
  virtual ~Contents() = default;

  // These grow as the unit's files are streamed, and live as long as the unit.
  virtual Trainings* trainings() { return nullptr; }
  virtual Configs* configs() { return nullptr; }
  virtual const Trace* trace() { return nullptr; }
  virtual const Dump* dump() const { return nullptr; }
  virtual const GraphSet* graphs() const { return nullptr; }

  // These are opened on first use, which may be pending. They live until a file changes its size.
  virtual Result<const Weights*> weights() { return nullptr; }
  virtual Result<const Projector*> projector() { return nullptr; }
};

}  // namespace loupe
