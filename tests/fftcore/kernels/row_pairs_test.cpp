#include "fftcore/src/kernels/row_pairs.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numeric>

#include "fftcore/src/storage/buffer.hpp"
#include "support/common.hpp"

namespace whorl::fft {
namespace {

template <Real T>
void expect_rows_to_pair(std::string_view set) {
  using Mode = std::complex<T>;
  constexpr Index kBlocks = 3;
  constexpr Index kModes = kBlocks * kLanes<T>;
  const Buffer<T> packs(4 * kModes);
  PackPointers<T> table(2 * kModes);
  std::iota(table.rbegin(), table.rend(), packs.data());
  const RowPairs<T> pairs{
      kBlocks, kModes, {table.data(), 2 * kModes}, {table.data()}, {table.data() + kModes}};
  // The values are distinct whole numbers, so that every sum is exact.
  const auto mode_of = [](Index row, Index k) { return Mode(100 * row + k, 7 * k - 1000 * row); };
  const auto pack_of = [&](Index row, Index k) -> Pack<T>& {
    return pairs.rows[k / kLanes<T> * 2 * kLanes<T> + row];
  };
  const auto in_lane = [](const Pack<T>& pack, Index lane) {
    return Mode(pack.re[lane], pack.im[lane]);
  };
  const Box all{Range{0, kModes}, {0, 2 * kLanes<T>}, {0, 1}};
  test::for_each_in(all, [&](Index, test::Triple at) {
    pack_of(at[1], at[0]).re[at[0] % kLanes<T>] = mode_of(at[1], at[0]).real();
    pack_of(at[1], at[0]).im[at[0] % kLanes<T>] = mode_of(at[1], at[0]).imag();
  });

  merge_rows(pairs);
  test::for_each_in({all[0], {0, kLanes<T>}, all[2]}, [&](Index, test::Triple at) {
    const Mode a = mode_of(at[1], at[0]);
    const Mode b = mode_of(at[1] + kLanes<T>, at[0]);
    EXPECT_EQ(in_lane(pairs.positive[at[0]], at[1]), a + Mode(0, 1) * b) << set;
    EXPECT_EQ(in_lane(pairs.negative[at[0]], at[1]), conj(a) + Mode(0, 1) * conj(b)) << set;
  });

  split_rows(pairs, T{4});
  test::for_each_in(all, [&](Index, test::Triple at) {
    EXPECT_EQ(in_lane(pack_of(at[1], at[0]), at[0] % kLanes<T>), T{4} * mode_of(at[1], at[0]))
        << set;
  });
}

TEST(RowPairs, TwoRealRowsMakeOneComplexLineAndComeBackScaled) {
  test::with_each_instruction_set([](std::string_view set) {
    expect_rows_to_pair<double>(set);
    expect_rows_to_pair<float>(set);
  });
}

}  // namespace
}  // namespace whorl::fft
