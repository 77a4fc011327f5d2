#include "formats/tf_bundle/checksum.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

// The bytes of a piece, and those that its checksum covers.
struct Piece {
  std::string stored;
  std::string summed;

  template <typename Length>
  void AddLength(Bytes varint, Length length) {
    stored += varint;
    AppendRaw(summed, length);
  }
  void Add(Bytes bytes) {
    stored += bytes;
    summed += bytes;
  }
  void AddChecksum() {
    const uint32_t sum = MaskedCrc32c(summed);
    AppendRaw(stored, sum);
    AppendRaw(summed, sum);
  }
};

void ExpectAnyCutMatches(DType dtype, const Piece& piece) {
  for (size_t cut = 0; cut < piece.stored.size(); ++cut) {
    PieceChecksum checksum(dtype, 2);
    checksum.Add(Bytes(piece.stored).substr(0, cut));
    EXPECT_FALSE(checksum.Matches(checksum.masked())) << cut;
    checksum.Add(Bytes(piece.stored).substr(cut));
    EXPECT_TRUE(checksum.Matches(MaskedCrc32c(piece.summed))) << cut;
  }
}

TEST(PieceChecksum, FollowsStringsCutAnywhere) {
  Piece piece;
  piece.AddLength("\x82\x01", uint32_t{130});
  piece.AddLength("\x01", uint32_t{1});
  piece.AddChecksum();
  piece.Add(std::string(131, 'x'));
  ExpectAnyCutMatches(DType::kString, piece);
}

TEST(PieceChecksum, FollowsVariantsCutAnywhere) {
  Piece piece;
  piece.AddLength("\x03", uint64_t{3});
  piece.Add("abc");
  piece.AddChecksum();
  piece.AddLength(Bytes("\0", 1), uint64_t{0});
  piece.AddChecksum();
  ExpectAnyCutMatches(kVariantDType, piece);
}

}  // namespace
}  // namespace loupe
