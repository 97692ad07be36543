#include "fftcore/src/geometry/geometry.hpp"

#include <gtest/gtest.h>

#include <map>
#include <stdexcept>
#include <vector>

#include "support/common.hpp"

namespace whorl::fft {
namespace {

std::vector<Index> mode_numbers(Index points, Truncation truncation) {
  const Grid grid(std::vector{points, points}, truncation);
  std::vector<Index> numbers(grid.modes(1));
  for (Index i = 0; i < grid.modes(1); ++i) numbers[i] = grid.mode_number(1, i);
  return numbers;
}

TEST(Grid, TwoThirdsKeepsUpToAThirdOfOneLessThanThePoints) {
  EXPECT_EQ(mode_numbers(9, Truncation::two_thirds), (std::vector<Index>{0, 1, 2, -2, -1}));
  EXPECT_EQ(mode_numbers(10, Truncation::two_thirds), (std::vector<Index>{0, 1, 2, 3, -3, -2, -1}));
  EXPECT_EQ(mode_numbers(3, Truncation::two_thirds), (std::vector<Index>{0}));
}

TEST(Grid, WithoutTruncationTheNyquistModeAppearsOnce) {
  EXPECT_EQ(mode_numbers(4, Truncation::none), (std::vector<Index>{0, 1, 2, -1}));
  EXPECT_EQ(mode_numbers(5, Truncation::none), (std::vector<Index>{0, 1, 2, -2, -1}));
}

TEST(Grid, SpheresKeepWhatLiesStrictlyInside) {
  for (const Index n : {12, 15, 16, 27}) {
    for (const auto& [cutoff, ninths] : {std::pair{Cutoff::sphere, 1}, {Cutoff::wide_sphere, 2}}) {
      const Grid grid(std::vector{n, n, 2 * n}, cutoff);
      test::for_each_in({{{0, n}, {-n, n}, {-n, n}}}, [&, r = ninths](Index, test::Triple m) {
        const bool inside = 9 * (4 * m[0] * m[0] + 4 * m[1] * m[1] + m[2] * m[2]) < 4 * r * n * n;
        EXPECT_EQ(grid.keeps(m), inside);
        EXPECT_EQ(std::abs(m[2]) <= grid.reach(2, m), inside);
      });
    }
  }
}

TEST(Grid, RefusesImpossibleShapes) {
  EXPECT_THROW(Grid(std::vector<Index>{}, Truncation::none), std::invalid_argument);
  EXPECT_THROW(Grid(std::vector<Index>{4, 0}, Truncation::none), std::invalid_argument);
  EXPECT_THROW(Grid(std::vector<Index>{4, 4, 4, 4}, Truncation::none), std::invalid_argument);
}

TEST(Partition, SplitsWholeGrainsEvenly) {
  const Partition partition{{10, 35}, 3, 4};
  EXPECT_EQ(partition[0], (Range{10, 22}));
  EXPECT_EQ(partition[1], (Range{22, 30}));
  EXPECT_EQ(partition[2], (Range{30, 35}));
  EXPECT_TRUE((Partition{{0, 2}, 5}[4].empty()));
}

TEST(Partition, MakesTheHeaviestPartAsLightAsItCanBe) {
  const std::vector<Index> weights{5, 4, 1, 1, 1, 1, 4, 5};
  const Partition three = Partition::by_weight(weights, 3);
  EXPECT_EQ(three[0], (Range{0, 2}));
  EXPECT_EQ(three[1], (Range{2, 7}));
  EXPECT_EQ(three[2], (Range{7, 8}));
  const Partition many = Partition::by_weight(weights, 9);
  EXPECT_EQ(many[0], (Range{0, 1}));
  EXPECT_EQ(many[4], (Range{7, 8}));
  EXPECT_TRUE(many[8].empty());
}

void expect_exact_cover(const std::vector<Box>& parts, const Box& whole) {
  std::map<test::Triple, int> owners;
  std::map<test::Triple, int> once;
  for (const Box& box : parts) test::for_each_in(box, [&](Index, test::Triple i) { ++owners[i]; });
  test::for_each_in(whole, [&](Index, test::Triple i) { once[i] = 1; });
  EXPECT_EQ(owners, once);
}

TEST(Decomposition, EveryPointAndModeHasOneOwner) {
  for (const std::vector<Index>& points :
       {std::vector<Index>{8, 5, 6}, {50, 37, 3}, {70, 41}, {100}}) {
    for (int ranks = 1; ranks <= 13; ++ranks) {
      const Grid grid(points, ranks % 2 == 0 ? Truncation::none : Truncation::two_thirds);
      const int columns_of_ranks = points.size() == 3 && ranks % 3 == 0 ? 3 : 1;
      const Decomposition parts(grid, 8, {ranks / columns_of_ranks, columns_of_ranks});
      std::vector<Box> point_boxes;
      std::vector<Box> mode_boxes;
      for (int rank = 0; rank < ranks; ++rank) {
        point_boxes.push_back(parts.point_box(rank));
        mode_boxes.push_back(parts.mode_box(rank));
        std::vector<Box> columns(parts.columns(rank));
        for (Index c = 0; c < std::ssize(columns); ++c) columns[c] = parts.column_box(rank, c);
        expect_exact_cover(columns, mode_boxes.back());
      }
      expect_exact_cover(point_boxes, grid.all_points());
      expect_exact_cover(mode_boxes, grid.all_modes());
    }
  }
}

}  // namespace
}  // namespace whorl::fft
