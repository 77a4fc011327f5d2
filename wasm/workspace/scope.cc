#include "workspace/scope.h"

#include "model/training/training.h"

namespace loupe {

const Run* Scope::FindRun() const {
  Trainings* all = unit().contents().trainings();
  return all == nullptr ? nullptr : &Required(all->RunAt(address), "run");
}

const GraphSet& Scope::graphs() const {
  const Run* found = FindRun();
  return Required(found == nullptr ? unit().contents().graphs() : found->graphs(), "graph");
}

const Training& Scope::training() const {
  return Required(trainings().TrainingAt(address), "training");
}

const TrainingLog& Scope::log() const { return Required(trainings().LogAt(address), "log"); }

}  // namespace loupe
