// The list of an archive's files, with the checks on names and sizes that zip and tar share.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "formats/archive/inflater.h"

namespace loupe {

struct ArchiveEntry {
  uint64_t offset = 0;  // In a zip, of its local header. In a tar, of its bytes.
  uint64_t packed_size = 0;
  PackedStream stream;  // Without a size if the entry is compressed and cut short.
  std::string path;     // Relative, with '/', and never with "..". A folder's ends in '/'.
  LOUPE_FIELDS(ArchiveEntry, offset, packed_size, stream, path)
};

struct ArchiveListing {
  std::vector<ArchiveEntry> entries;
  std::vector<Problem> problems;  // They have no path: the caller adds the archive's.
  LOUPE_FIELDS(ArchiveListing, entries, problems)
};

// Turns what an archive holds, of whichever format, into the folder that it was made from.
class EntryList {
 public:
  // Adds an entry under a cleaned form of `name`. One whose path would lead outside the archive, or
  // that passes a limit, is reported and left out. A later entry replaces an earlier one of its
  // name, as it does when the archive is unpacked.
  void Add(Bytes name, ArchiveEntry entry);

  // Adds another name for an earlier entry.
  void AddHardLink(Bytes name, Bytes target);

  // Symbolic links are not followed, so this only reports the entry.
  void AddSymbolicLink(Bytes name);

  // Leaves an entry out. `why` completes "entry 'NAME' ...".
  void Refuse(Bytes name, const char* code, const std::string& why);

  void Report(const char* code, uint64_t offset, std::string message);

  // Refuses the whole archive, and drops its entries, if `entries` or the total length of the names
  // passes the limit.
  void CheckCount(uint64_t entries);
  bool is_refused() const { return is_refused_; }

  // For a truncated archive: shortens every entry to the bytes before offset `end`. The entries
  // must be uncompressed.
  void CutAt(uint64_t end);

  // Returns the entries in order of path. Call it once. If one folder holds all the rest, it is
  // taken for the archived folder itself and dropped from the paths, unless an entry "./" shows
  // that the archive was made from inside.
  ArchiveListing Finish();

 private:
  bool Admit(Bytes name);

  std::map<std::string, ArchiveEntry> entries_;
  Diagnostics diagnostics_;
  uint64_t count_ = 0;
  uint64_t name_bytes_ = 0;
  uint64_t excess_bytes_ = 0;
  bool names_its_root_ = false;
  bool is_refused_ = false;
};

}  // namespace loupe
