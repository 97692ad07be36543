#include "line_transform.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "fftcore/buffer.hpp"
#include "support/common.hpp"

namespace whorl::fft {
namespace {

using Exact = std::complex<long double>;
using test::Worst;

/// A random line and its transform to points by the direct sum.
struct Oracle {
  explicit Oracle(Index n) : input(n), output(n) {
    std::mt19937_64 generator(n);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<Exact> roots(n);
    for (Index k = 0; k < n; ++k) {
      input[k] = {draw(generator), draw(generator)};
      roots[k] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * k / n);
    }
    for (Index j = 0; j < n; ++j) {
      for (Index k = 0, power = 0; k < n; ++k, power += power + j < n ? j : j - n)
        output[j] += input[k] * roots[power];
    }
  }

  std::vector<Exact> input;
  std::vector<Exact> output;
};

// Every lane carries the line times its own factor, so that mixing up lanes shows.
Exact lane_factor(int lane) { return std::polar(1.0L, 0.37L * lane); }

/// The largest error of either direction, in units of epsilon times the typical output.
template <Real T>
double error_of(const Oracle& oracle, Backend backend) {
  const Index n = std::ssize(oracle.input);
  const auto line = make_line_transform<T>(n, backend);
  const Buffer<T> packs(2 * n + work_size(n));
  PackPointers<T> table(n);
  std::iota(table.rbegin(), table.rend(), packs.data());
  const PackTable<T> from{table.data(), 0};
  const PackTable<T> to{table.data(), n};
  PrefetchQueue queue;
  Worst worst;
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    const Exact factor = lane_factor(lane);
    for (Index k = 0; k < n; ++k) {
      from[k].re[lane] = static_cast<T>(std::real(factor * oracle.input[k]));
      from[k].im[lane] = static_cast<T>(std::imag(factor * oracle.input[k]));
    }
  }
  for (const bool to_points : {true, false}) {
    Pack<T>* const work = packs.data() + 2 * n;
    to_points ? line->to_points(from, to, work, queue) : line->to_modes(from, to, work, queue);
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      const Exact factor = lane_factor(lane);
      for (Index j = 0; j < n; ++j) {
        const Exact error = Exact(to[j].re[lane], to[j].im[lane]) -
                            factor * oracle.output[to_points ? j : (n - j) % n];
        worst.add(static_cast<double>(error.real()));
        worst.add(static_cast<double>(error.imag()));
      }
    }
  }
  return worst.value / std::sqrt(n) / std::numeric_limits<T>::epsilon();
}

void expect_accurate(Index n, Backend backend) {
  constexpr double kEpsilons = 12;
  const Oracle oracle(n);
  test::with_each_instruction_set([&](std::string_view set) {
    EXPECT_LT(error_of<double>(oracle, backend), kEpsilons) << n << " doubles, " << set;
    EXPECT_LT(error_of<float>(oracle, backend), kEpsilons) << n << " floats, " << set;
  });
}

TEST(LineTransform, EveryLengthUpTo1024EqualsTheDirectSum) {
  for (Index n = 1; n <= 1024; ++n) expect_accurate(n, Backend::automatic);
}

TEST(LineTransform, LongLinesEqualTheDirectSum) {
  for (const Index n : {2048, 3000, 4096, 6561}) expect_accurate(n, Backend::automatic);
}

TEST(LineTransform, FftwAlsoServesTheNativeLengths) {
  for (const Index n : {1, 2, 64, 360}) expect_accurate(n, Backend::fftw);
}

TEST(LineTransform, NativeLengthsAreProductsOfTwoThreeAndFive) {
  std::vector<Index> native;
  for (Index n = 0; n <= 20; ++n) {
    if (has_native_kernel(n)) native.push_back(n);
  }
  EXPECT_EQ(native, (std::vector<Index>{1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16, 18, 20}));
}

TEST(Simd, ExponentialIsAccurateAndUnderflowsToZero) {
  test::with_each_instruction_set([](std::string_view set) {
    std::vector<double> values(1024);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = -1e-9 * (std::pow(1.027, i) - 1);
    const std::vector<double> arguments = values;
    exponentiate(values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      EXPECT_NEAR(values[i] / std::exp(arguments[i]), 1, 5e-16) << arguments[i] << ' ' << set;
    }
    EXPECT_EQ(values[0], 1) << set;

    std::vector<float> floats(kLanes<float>, -1e30F);
    std::vector<double> doubles(kLanes<double>, -1e300);
    floats[1] = -200;
    doubles[1] = -800;
    exponentiate(floats);
    exponentiate(doubles);
    EXPECT_EQ(floats, std::vector<float>(kLanes<float>)) << set;
    EXPECT_EQ(doubles, std::vector<double>(kLanes<double>)) << set;
  });
}

}  // namespace
}  // namespace whorl::fft
