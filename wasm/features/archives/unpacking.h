// What a host sees of archives and compressed files. It unpacks them while a query waits for their
// bytes, so these cannot be queries themselves. Structs cross as JSON.
#pragma once

#include <cstdint>
#include <string>

#include "formats/archive/inflater.h"
#include "formats/archive/lister.h"
#include "rpc/codec.h"

namespace loupe {

std::string PackingAsJson(const std::string& head);
std::string StubFileAsJson(const std::string& head);
Inflater InflaterOfJson(const std::string& stream);

// As Inflater::Inflate(). The result is valid until the next call, for whichever inflater.
Bytes InflateSome(Inflater& inflater, Bytes input, uint32_t most_bytes);
std::string ProblemAsJson(const Inflater& inflater);
std::string ListingAsJson(Lister& lister, uint64_t archive_size);

void DescribeUnpacking(TypeDefinitions& types);

}  // namespace loupe
