#include "fftcore/src/kernels/line_transform.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "fftcore/src/api/pipeline.hpp"
#include "fftcore/src/storage/buffer.hpp"
#include "support/common.hpp"

namespace whorl::fft {
namespace {

using Exact = std::complex<long double>;
using test::Worst;

/// A random line and its transform to points by the direct sum.
struct Oracle {
  explicit Oracle(LineSpec its_shape)
      : shape(its_shape), input(shape.length), output(shape.length) {
    const Index n = shape.length;
    std::mt19937_64 generator(n);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<Exact> roots(n);
    for (Index k = 0; k < n; ++k) {
      if (keeps(k)) input[k] = {draw(generator), draw(generator)};
      roots[k] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * k / n);
    }
    // Written out, since the product of two std::complex is a call that looks for infinities.
    for (Index j = 0; j < n; ++j) {
      long double re = 0;
      long double im = 0;
      for (Index k = 0, power = 0; k < n; ++k, power += power + j < n ? j : j - n) {
        re += input[k].real() * roots[power].real() - input[k].imag() * roots[power].imag();
        im += input[k].real() * roots[power].imag() + input[k].imag() * roots[power].real();
      }
      output[j] = {re, im};
    }
  }

  bool keeps(Index k) const { return std::min(k, shape.length - k) <= shape.highest_mode; }

  LineSpec shape;
  std::vector<Exact> input;
  std::vector<Exact> output;
};

// Every lane carries the line times its own factor, so that mixing up lanes shows.
Exact lane_factor(int lane) {
  static const auto factors = [] {
    std::array<Exact, kLanes<float>> all;
    for (int i = 0; i < kLanes<float>; ++i) all[i] = std::polar(1.0L, 0.37L * i);
    return all;
  }();
  return factors[lane];
}

template <Real T>
Pack<T> pack_of(Exact value) {
  Pack<T> pack{};
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    pack.re[lane] = static_cast<T>(std::real(lane_factor(lane) * value));
    pack.im[lane] = static_cast<T>(std::imag(lane_factor(lane) * value));
  }
  return pack;
}

template <Real T>
void compare(const Pack<T>& found, Exact expected, double typical, Worst& worst) {
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    const Exact error = Exact(found.re[lane], found.im[lane]) - lane_factor(lane) * expected;
    for (const long double part : {error.real(), error.imag()})
      worst.add(static_cast<double>(part) / typical / std::numeric_limits<T>::epsilon());
  }
}

/// The largest error of either direction, in units of epsilon times the typical output.
template <Real T>
double error_of(const Oracle& oracle, Backend backend) {
  const Index n = oracle.shape.length;
  const auto line = make_line_transform<T>(oracle.shape, backend);
  const Buffer<T> packs(2 * n);
  PackPointers<T> table(n);
  std::iota(table.rbegin(), table.rend(), packs.data());
  const PackTable<T> modes{table.data(), 0};
  const PackTable<T> points{table.data(), n};
  PrefetchQueue queue;
  Worst worst;

  for (Index k = 0; k < n; ++k) modes[k] = pack_of<T>(oracle.input[k]);
  line->to_points(modes, points, queue);
  for (Index j = 0; j < n; ++j) compare(points[j], oracle.output[j], std::sqrt(n), worst);

  for (Index j = 0; j < n; ++j) points[j] = pack_of<T>(oracle.input[j]);
  line->to_modes(points, modes, queue);
  for (Index k = 0; k < n; ++k) {
    if (oracle.keeps(k)) compare(modes[k], oracle.output[(n - k) % n], std::sqrt(n), worst);
  }
  return worst.value;
}

/// The same error for a segmented transform to points and back, three blocks at a time, in the
/// second of two fields.
template <Real T>
double error_in_segments(const Oracle& oracle, Backend backend) {
  const Index n = oracle.shape.length;
  const auto transform = make_line_transform<T>(oracle.shape, backend);
  const Index block = transform->block_length();
  const Index stride = line_room(n);
  const Buffer<T> packs(2 * stride + 6 * block);
  PackPointers<T> modes(n);
  PackPointers<T> line(n);
  std::vector<Index> point_at(n);
  for (Index i = 0; i < n; ++i) {
    modes[i] = packs.data() + stride + transform->place_in_line(i);
    *modes[i] = pack_of<T>(oracle.input[i]);
    line[i] = packs.data() + transform->place_in_line(transform->place_in_order(i));
    point_at[transform->place_in_order(i)] = i;
  }
  PrefetchQueue queue;
  Worst worst;

  transform->start_to_points({modes.data()}, {line.data(), stride}, queue);
  for (Index first = 0; first < n / block; first += 3) {
    const LineSegment<T> segment{intersect(Range{0, n / block}, {first, first + 3}),
                                 2,
                                 {line.data()},
                                 stride,
                                 {packs.data() + 2 * stride, 3 * block}};
    transform->finish_to_points(segment, queue);
    for (Index i = 0; i < segment.blocks.size() * block; ++i) {
      compare(segment.points.field(1)[i], oracle.output[point_at[first * block + i]], std::sqrt(n),
              worst);
    }
    transform->start_to_modes(segment, queue);
  }
  transform->finish_to_modes({line.data(), stride}, {modes.data()}, queue);
  for (Index k = 0; k < n; ++k) {
    if (oracle.keeps(k))
      compare(*modes[k], oracle.input[k] * Exact(n), static_cast<double>(n), worst);
  }
  return worst.value;
}

constexpr double kEpsilons = 12;

void expect_accurate(LineSpec shape, Backend backend, Extent extent = Extent::whole_rows) {
  const Oracle oracle(shape);
  const bool whole = extent == Extent::whole_rows;
  const auto in_doubles = whole ? error_of<double> : error_in_segments<double>;
  const auto in_floats = whole ? error_of<float> : error_in_segments<float>;
  test::with_each_instruction_set([&](std::string_view set) {
    EXPECT_LT(in_doubles(oracle, backend), kEpsilons) << shape.length << " doubles, " << set;
    EXPECT_LT(in_floats(oracle, backend), kEpsilons) << shape.length << " floats, " << set;
  });
}

std::vector<Index> lengths_up_to_1024(bool smooth) {
  std::vector<Index> lengths;
  for (Index n = 1; n <= 1024; ++n) {
    if (is_smooth(n) == smooth) lengths.push_back(n);
  }
  return lengths;
}

TEST(LineTransform, SmoothLengthsEqualTheDirectSum) {
  for (const Index n : lengths_up_to_1024(true)) expect_accurate({n}, Backend::automatic);
}

TEST(LineTransform, AllOtherLengthsEqualTheDirectSum) {
  for (const Index n : lengths_up_to_1024(false)) expect_accurate({n}, Backend::automatic);
}

TEST(LineTransform, LongLinesEqualTheDirectSum) {
  for (const Index n : {2048, 2081, 3000, 3003, 4096, 4099, 6561})
    expect_accurate({n}, Backend::automatic);
}

TEST(LineTransform, PrunedLinesEqualTheDirectSum) {
  for (const Index n : lengths_up_to_1024(true))
    expect_accurate({n, (n - 1) / 3}, Backend::automatic);
  for (const Index n : {17, 34, 47, 94, 127, 136, 323, 383}) {
    for (const Index highest : {Index{0}, n / 8, (n - 1) / 3, (n - 1) / 2})
      expect_accurate({n, highest}, Backend::automatic);
  }
}

TEST(LineTransform, AThirdOfTheLengthIsNotPruned) {
  for (const Index n : {96, 192, 384}) expect_accurate({n, n / 3}, Backend::automatic);
}

TEST(LineTransform, SegmentsEqualTheDirectSum) {
  for (const Index n :
       {1, 2, 7, 15, 48, 90, 94, 112, 127, 143, 154, 256, 320, 384, 512, 1000, 1024}) {
    expect_accurate({n}, Backend::automatic, Extent::segments);
    expect_accurate({n, (n - 1) / 3}, Backend::automatic, Extent::segments);
  }
}

TEST(LineTransform, FftwServesAnyLength) {
  for (const Index n : {1, 2, 47, 64, 360}) {
    expect_accurate({n}, Backend::fftw);
    expect_accurate({n}, Backend::fftw, Extent::segments);
  }
}

TEST(LineTransform, EachLengthGetsTheCheapestAlgorithm) {
  for (const Index n : {1, 13, 112, 154, 1001})
    EXPECT_EQ(algorithm_for(n), Algorithm::cooley_tukey);
  for (const Index n : {17, 23, 127, 257}) EXPECT_EQ(algorithm_for(n), Algorithm::rader);
  for (const Index n : {34, 47, 289, 383}) EXPECT_EQ(algorithm_for(n), Algorithm::bluestein);
}

TEST(Simd, EveryProcessorOfThisKindHasItsBaselineKernels) {
#if defined(__aarch64__)
  EXPECT_EQ(supported_instruction_sets().front(), InstructionSet::neon);
#else
  EXPECT_EQ(supported_instruction_sets().back(), InstructionSet::scalar);
#endif
}

TEST(Simd, ExponentialIsAccurateAndUnderflowsToZero) {
  test::with_each_instruction_set([](std::string_view set) {
    std::vector<double> values(1024);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = -1e-9 * (std::pow(1.027, i) - 1);
    const std::vector<double> arguments = values;
    exponentiate(arguments, values.data());
    for (std::size_t i = 0; i < values.size(); ++i) {
      EXPECT_NEAR(values[i] / std::exp(arguments[i]), 1, 5e-16) << arguments[i] << ' ' << set;
    }
    EXPECT_EQ(values[0], 1) << set;

    std::vector<float> floats(kLanes<float>, -1e30F);
    std::vector<double> doubles(kLanes<double>, -1e300);
    floats[1] = -200;
    doubles[1] = -800;
    exponentiate(floats, floats.data());
    exponentiate(doubles, doubles.data());
    EXPECT_EQ(floats, std::vector<float>(kLanes<float>)) << set;
    EXPECT_EQ(doubles, std::vector<double>(kLanes<double>)) << set;
  });
}

}  // namespace
}  // namespace whorl::fft
