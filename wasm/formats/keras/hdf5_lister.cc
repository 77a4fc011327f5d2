#include "formats/keras/hdf5_lister.h"

#include <algorithm>

#include "base/sort.h"
#include "base/text.h"
#include "formats/weight_files/limits.h"

namespace loupe::hdf5 {

std::optional<Problem> Hdf5Lister::Begin() {
  Result<Superblock> start = hdf5_.ReadSuperblock();
  if (!start) {
    Problem problem = start.problem();
    if (!problem.message.ends_with('.')) problem.message += ", so no tensor can be listed.";
    return problem;
  }
  if (start->file_size > file_.size()) {
    listing_.Lack("the file is cut short",
                  {"short_file", file_.path(), file_.size(),
                   "its HDF5 data ends after " + WithCommas(file_.size()) + " of " +
                       Counted(start->file_size, "byte") + ". Copy or save it again."});
  }
  AddTask({"", start->root});
  return std::nullopt;
}

void Hdf5Lister::AddTask(Task task) {
  task_count_ += !task.heap;
  path_bytes_ += task.path.size() + 1;
  if (task.path.size() > kMaxKeyBytes) path_bytes_ = kMaxAllKeysBytes;
  tasks_.push_back(std::move(task));
}

std::optional<Problem> Hdf5Lister::ReadObject(const Task& task) {
  ASSIGN_OR_RETURN(Object object, hdf5_.ReadObject(task.address));
  if (object.kind == Object::Kind::kGroup) {
    if (!object.name.empty()) group_names_[task.path] = object.name;
    // A group may have several names, and may even hold itself.
    if (met_nodes_.insert(object.tree).second) AddTask({task.path, object.tree, object.heap});
  } else if (object.kind == Object::Kind::kDataset) {
    object.dataset.key = task.path;
    Settle(object.dataset, file_);
    listing_.tensors.push_back(std::move(object.dataset));
  }
  return std::nullopt;
}

std::optional<Problem> Hdf5Lister::ReadNode(const Task& task) {
  ASSIGN_OR_RETURN(const Hdf5Node node, hdf5_.ReadNode(task.address, *task.heap));
  bool repeats = false;
  for (const uint64_t child : node.children) {
    met_nodes_.insert(child).second ? AddTask({task.path, child, task.heap}) : void(repeats = true);
  }
  for (const Hdf5Node::Member& member : node.members) {
    if (path_bytes_ >= kMaxAllKeysBytes) break;
    const std::string path = task.path.empty() ? member.name : task.path + "/" + member.name;
    met_paths_.insert(path).second ? AddTask({path, member.address}) : void(repeats = true);
  }
  if (!repeats) return std::nullopt;
  return Problem{"bad_header", file_.path(), task.address,
                 "the list of its members repeats itself"};
}

// Without checksums, this is the only sign that an address was changed.
void Hdf5Lister::SpoilOverlaps() {
  std::vector<StoredTensor*> stored;
  for (StoredTensor& tensor : listing_.tensors) {
    if (!tensor.problem && tensor.bytes > 0) stored.push_back(&tensor);
  }
  Sort(stored, {}, [](const auto* tensor) { return std::tie(tensor->offset, tensor->key); });
  StoredTensor* furthest = nullptr;
  for (StoredTensor* tensor : stored) {
    const uint64_t end = furthest == nullptr ? 0 : furthest->offset + furthest->bytes;
    if (tensor->offset >= end) {
      furthest = tensor;
    } else if (tensor->offset == furthest->offset && tensor->dtype == furthest->dtype &&
               tensor->shape == furthest->shape) {
      tensor->tied_to = furthest->key;  // One dataset under two names.
    } else {
      Spoil(*tensor, file_, "bad_entry", "overlaps " + Quoted(furthest->key));
      Spoil(*furthest, file_, "bad_entry", "overlaps " + Quoted(tensor->key));
      if (tensor->offset + tensor->bytes > end) furthest = tensor;
    }
  }
}

Result<TensorListing> Hdf5Lister::List() {
  // Each task that waits holds a block of the file in memory.
  constexpr size_t kMostWaitingTasks = 128;
  constexpr uint64_t kMostParsedBytes = 256 << 20;
  if (task_count_ == 0) {
    if (std::optional<Problem> problem = Begin()) return *problem;
  }
  std::vector<Task> waiting;
  while (!tasks_.empty() && waiting.size() < kMostWaitingTasks) {
    if (task_count_ > kMaxObjects || path_bytes_ >= kMaxAllKeysBytes ||
        finished_bytes_ > kMostParsedBytes) {
      return Problem{"too_large", file_.path(), 0,
                     "it has over " + WithCommas(kMaxObjects) +
                         " groups and datasets, or longer names or headers than the limits allow."};
    }
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    const uint64_t parsed_before = hdf5_.parsed_bytes();
    std::optional<Problem> problem = task.heap ? ReadNode(task) : ReadObject(task);
    if (problem && IsPending(*problem)) {
      waiting.push_back(std::move(task));
      continue;
    }
    finished_bytes_ += hdf5_.parsed_bytes() - parsed_before;
    if (!problem) continue;
    problem->message = Quoted("/" + task.path) + " cannot be read whole: " + problem->message +
                       (problem->message.ends_with('.') ? "" : ".");
    listing_.Lack("parts of the file cannot be read", *std::move(problem));
  }
  tasks_.insert(tasks_.begin(), waiting.begin(), waiting.end());
  if (!tasks_.empty()) return Pending();
  if (listing_.tensors.empty() && !listing_.problems.empty()) return listing_.problems.front();
  SpoilOverlaps();
  listing_.separator = '/';
  listing_.may_be_data = true;
  return std::move(listing_);
}

}  // namespace loupe::hdf5
