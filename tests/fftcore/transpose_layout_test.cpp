#include "transpose_layout.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace whorl::fft {
namespace {

std::vector<int> sizes_for(const std::vector<Message>& messages, int peer) {
  std::vector<int> sizes;
  for (const Message& message : messages) {
    if (message.peer == peer) sizes.push_back(message.packs);
  }
  return sizes;
}

void expect_inside(const std::vector<Message>& messages, double buffer_packs) {
  for (const Message& message : messages) {
    EXPECT_GE(message.offset, 0);
    EXPECT_GT(message.packs, 0);
    EXPECT_LE(Index{message.packs} * kPackBytes, std::numeric_limits<int>::max());
    EXPECT_LE(static_cast<double>(message.offset + message.packs), buffer_packs);
  }
}

/// Returns how many packs the first rank sends to the second.
Index expect_matching(const TransposeLayout& from, const TransposeLayout& to, Side side) {
  Index total = 0;
  for (int chunk = 0; chunk < from.chunks(); ++chunk) {
    const std::vector<Message> sends = from.sends(side, chunk, from.capacity(side));
    const std::vector<Message> receives = to.receives(side, chunk, to.capacity(side));
    EXPECT_EQ(sizes_for(sends, to.rank()), sizes_for(receives, from.rank()));
    expect_inside(sends, from.outbox_size());
    expect_inside(receives, to.inbox_size(opposite(side)));
    for (const int packs : sizes_for(sends, to.rank())) total += packs;
  }
  return total;
}

TEST(TransposeLayout, SendsMatchReceivesAmongUnevenAndEmptyRanks) {
  const Slabs slabs(Grid(std::vector<Index>{40, 9, 5}, Truncation::two_thirds), 7, 8);
  const PipelineOptions options{
      .capacity = {3, 5}, .threads = 2, .chunks = 3, .message_limit = 500};
  for (int from = 0; from < slabs.ranks(); ++from) {
    for (int to = 0; to < slabs.ranks(); ++to) {
      for (const Side side : {Side::columns, Side::planes}) {
        expect_matching({slabs, from, options}, {slabs, to, options}, side);
      }
    }
  }
}

TEST(TransposeLayout, Plans32768CubedWithoutOverflow) {
  const Slabs slabs(Grid(std::vector<Index>(3, 32768), Truncation::two_thirds), 64, 8);
  const PipelineOptions options{.capacity = {3, 5}};
  const Index packs = expect_matching({slabs, 0, options}, {slabs, 63, options}, Side::planes);
  // 512 planes, 1366 blocks of x modes, 341 of the 21845 y modes, five fields.
  EXPECT_EQ(packs, Index{512} * (1366 * 341 * 5 + 1));
}

}  // namespace
}  // namespace whorl::fft
