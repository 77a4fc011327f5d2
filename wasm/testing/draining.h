#pragma once

#include <string>

#include "rpc/json_stream.h"

namespace loupe {

// All of a stream's text, taken in pieces of about `piece_bytes`.
inline std::string Drained(JsonStream& stream, size_t piece_bytes = 1) {
  std::string text;
  for (auto piece = stream.Drain(piece_bytes); piece && !piece->empty();
       piece = stream.Drain(piece_bytes)) {
    text += *piece;
  }
  return text;
}

}  // namespace loupe
