// All that the rest of the program knows of a file format. A format is one folder that defines a
// Format, and one line in registry.cc.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "formats/finding.h"
#include "io/file.h"
#include "io/stream_reader.h"
#include "model/contents.h"

namespace loupe {

// Reads the files of one unit into the models that Contents gives out.
class UnitReader : public Contents {
 public:
  // Called before the files of a plan are added. `plan` is valid until the next call.
  virtual void SetPlan(const UnitPlan& /*plan*/) {}

  // Called for each file of the plan in turn, and again when the unit gains one. `file` outlives
  // the reader, and its size is not known yet. Returns the StreamReader that will be fed the file's
  // bytes, which may borrow from this reader, or null for a file that is read only by range.
  virtual std::unique_ptr<StreamReader> AddFile(const File& file) = 0;

  // Called when a file has changed its size, or more of one has been streamed. Drop every model
  // that was read by range, or derived from others.
  virtual void Reset() {}

  // Problems that hold for what has been read so far, and that reading more may resolve. Report
  // permanent ones to the Diagnostics instead.
  virtual std::vector<Problem> Problems() const { return {}; }
};

// For Format::open, if the reader's constructor takes the diagnostics.
template <typename Reader>
std::unique_ptr<UnitReader> MakeReader(Diagnostics& diagnostics) {
  return std::make_unique<Reader>(diagnostics);
}

// A reader of files that are read only by range.
class RangeReader : public UnitReader {
 public:
  explicit RangeReader(Diagnostics& /*diagnostics*/) {}

  std::unique_ptr<StreamReader> AddFile(const File& file) final {
    files_.push_back(&file);
    return nullptr;
  }

 protected:
  // In the order of the plan. Empty if none of its files could be opened.
  const std::vector<const File*>& files() const { return files_; }

 private:
  std::vector<const File*> files_;
};

struct Format {
  std::string_view name;

  // Completes "Looked for ...", in the message for a folder that holds nothing to open.
  std::string_view looks_for;

  // Adds the format's units to `found`, in any order, and notices of files that it cannot use.
  void (*find)(const Paths& paths, Heads& heads, Discovery& found) = nullptr;

  // If `name` is one of the format's files, or stands for some, adds those of its `neighbours`
  // that must be read with it. Null if each file can be read alone.
  void (*add_companions)(const std::string& name, const Paths& neighbours, Heads& heads,
                         Paths& companions) = nullptr;

  // Makes the reader of one unit. `diagnostics` outlives it, and takes its permanent problems.
  std::unique_ptr<UnitReader> (*open)(Diagnostics& diagnostics) = nullptr;

  // Whether only records with sound checksums are ever shown of its files. A link to some other
  // file then reveals nothing, so the launcher may follow it out of the folder.
  bool has_checksummed_records = false;

  // Whether each tensor is verified as it is read. A large file of such a format is then spared the
  // pass that checks it against the checksum of a zip that it lies in.
  bool has_checksummed_tensors = false;

  // Whether its files are parsed only when a view asks. Damage that a query meets in them then
  // becomes one of the unit's notices.
  bool is_parsed_on_demand = false;

  // Whether `publish` takes its units from among others without being asked to. Weights are large
  // and private.
  bool is_shared_unasked = false;
};

}  // namespace loupe
