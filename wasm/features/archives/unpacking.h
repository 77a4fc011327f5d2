// The functions through which the host reads archives and compressed files: see bindings.cc. It
// unpacks them while a query waits for their bytes, so these cannot be queries themselves. Structs
// cross as JSON text.
#pragma once

#include <cstdint>
#include <string>

#include "formats/archive/inflater.h"
#include "formats/archive/lister.h"
#include "rpc/codec.h"

namespace loupe {

// PackingOf() and StubFileProblem(), given the first bytes of a file.
std::string PackingAsJson(const std::string& head);
std::string StubFileAsJson(const std::string& head);

// `stream` is a PackedStream. Throws if it is not.
Inflater InflaterOfJson(const std::string& stream);

// Calls Inflater::Inflate() and returns up to `most_bytes` of output. All inflaters share one
// buffer, so the result is valid only until the next call for any of them.
Bytes InflateSome(Inflater& inflater, Bytes input, uint32_t most_bytes);

// Inflater::problem() and Lister::Finish().
std::string ProblemAsJson(const Inflater& inflater);
std::string ListingAsJson(Lister& lister, uint64_t archive_size);

// Adds the TypeScript types of the JSON above to `types`.
void DescribeUnpacking(TypeDefinitions& types);

}  // namespace loupe
