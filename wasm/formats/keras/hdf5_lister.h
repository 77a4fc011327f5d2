// Lists the datasets of an HDF5 file as tensors, each under its path.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "formats/keras/hdf5_file.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe::hdf5 {

constexpr size_t kMaxObjects = 200'000;

// The attribute "name" of each group that has one, by the group's path.
using GroupNames = std::map<std::string, std::string, std::less<>>;

class Hdf5Lister final : public TensorLister {
 public:
  explicit Hdf5Lister(const File& file) : file_(file), hdf5_(file) {}

  Result<TensorListing> List() override;

  // Complete once List() is.
  const GroupNames& group_names() const { return group_names_; }

 private:
  // An object's header, or with a heap a node of that group's B-tree.
  struct Task {
    std::string path;
    uint64_t address = 0;
    std::optional<uint64_t> heap;
  };

  std::optional<Problem> Begin();
  std::optional<Problem> ReadObject(const Task& task);
  std::optional<Problem> ReadNode(const Task& task);
  void AddTask(Task task);
  void SpoilOverlaps();

  const File& file_;
  Hdf5File hdf5_;
  std::deque<Task> tasks_;
  std::set<uint64_t> met_nodes_;
  std::set<std::string> met_paths_;
  size_t task_count_ = 0;
  size_t path_bytes_ = 0;
  uint64_t finished_bytes_ = 0;
  GroupNames group_names_;
  TensorListing listing_;
};

}  // namespace loupe::hdf5
