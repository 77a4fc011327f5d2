// The oldest structures of HDF5, which are all that Keras writes. Nothing has a checksum.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/weight_files/stored_tensor.h"

namespace loupe::hdf5 {

constexpr uint64_t kNoAddress = UINT64_MAX;

// Far above what is written: they bound what a damaged file can make of a few bytes.
constexpr size_t kMaxHeaderBytes = 16 << 20;
constexpr size_t kMaxHeaderBlocks = 1000;

struct Superblock {
  uint64_t root = 0;
  uint64_t file_size = 0;
};

// What the header of a group or a dataset says.
struct Object {
  enum class Kind : uint8_t { kGroup, kDataset, kNamedType };

  Kind kind = Kind::kNamedType;
  uint64_t tree = 0;  // Of a group: the root of its B-tree, and the heap of its members' names.
  uint64_t heap = 0;
  std::string name;      // Of a group: its attribute "name", if it has one.
  StoredTensor dataset;  // Without a key, and not yet settled.
};

// A node of a group's B-tree has either further nodes or members.
struct Hdf5Node {
  struct Member {
    std::string name;
    uint64_t address = 0;
  };
  std::vector<uint64_t> children;
  std::vector<Member> members;
};

// Borrows the file. Every read may be pending. The message of any other problem is a clause without
// a full stop, such as "a group's list is damaged at byte 800".
class Hdf5File {
 public:
  explicit Hdf5File(const File& file) : file_(file) {}

  Result<Superblock> ReadSuperblock();
  Result<Object> ReadObject(uint64_t address);
  Result<Hdf5Node> ReadNode(uint64_t address, uint64_t heap);

  // How many bytes of structures it has been asked for. A sound file repeats few of them.
  uint64_t parsed_bytes() const { return parsed_bytes_; }

 private:
  struct Message {
    uint16_t type = 0;
    uint8_t flags = 0;
    std::string body;
  };

  Problem Damaged(const char* what, uint64_t address) const;
  Result<std::string> Read(uint64_t address, uint64_t size, const char* what);
  Result<std::vector<Message>> ReadMessages(uint64_t address);
  Result<std::string> ReadName(uint64_t heap, uint64_t offset);
  Result<std::string> ReadNameAttribute(Bytes body);

  const File& file_;
  std::map<uint64_t, std::string> pages_;  // Structures are small, and lie between the tensors.
  uint64_t parsed_bytes_ = 0;
};

}  // namespace loupe::hdf5
