// Tests the public interface on random cases against serial FFTW.
#include <fftw3.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "support/device.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft {
namespace {

using test::Triple;
using test::world;
using test::Worst;
using Wide = std::complex<double>;

/// A random test case, which is the same on every rank.
struct Case {
  explicit Case(unsigned seed) : generator(seed) {
    const std::vector<Index> sizes{1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 20, 31, 33, 36, 48};
    points.resize(pick<std::size_t>({1, 2, 2, 3, 3, 3, 3}));
    for (Index& n : points) n = pick(sizes) * (points.size() < 3 ? pick<Index>({1, 3}) : 1);
    options.truncation = pick<Truncation>({Truncation::none, Truncation::two_thirds});
    options.order = pick<Order>({Order::transposed, Order::restored});
    Execution& execution = options.execution;
    execution.backend = pick<Backend>({Backend::automatic, Backend::automatic, Backend::fftw});
    execution.threads = pick<int>({1, 1, 2, 3});
    execution.layout =
        pick<Layout>({Layout::automatic, Layout::slab, Layout::pencil, Layout::pencil});
    if (execution.layout == Layout::pencil) {
      int rows = 0;
      do rows = static_cast<int>(generator() % world().size()) + 1;
      while (world().size() % rows != 0);
      execution.process_grid = {rows, world().size() / rows};
    }
    execution.chunks = pick<int>({0, 1, 2, 3, 5, 9});
    execution.exchange =
        pick<Exchange>({Exchange::automatic, Exchange::shared_memory, Exchange::point_to_point,
                        Exchange::alltoall, Exchange::two_level, Exchange::two_level});
    execution.ranks_per_node = pick<int>({0, 1, 2, 3, 4});
    execution = test::as_tested(execution);
    batch = pick<Index>({1, 1, 2, points.size() == 1 ? 37 : 5});
    std::copy(points.begin(), points.end(), size.begin());
  }

  template <class V>
  V pick(const std::vector<V>& choices) {
    return choices[generator() % choices.size()];
  }

  Index total() const { return size[0] * size[1] * size[2]; }
  Index place(Triple i) const { return (i[2] * size[1] + i[1]) * size[0] + i[0]; }
  Index place_of_mode(const Distribution& distribution, Triple i) const {
    for (int axis = 0; axis < 3; ++axis)
      i[axis] = (distribution.mode_number(axis, i[axis]) + size[axis]) % size[axis];
    return place(i);
  }
  Index highest(int axis) const {
    return options.truncation == Truncation::none ? size[axis] / 2 : (size[axis] - 1) / 3;
  }

  std::vector<Wide> random_field(bool real) {
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<Wide> field(total());
    for (Wide& value : field) value = {draw(generator), real ? 0 : draw(generator)};
    return field;
  }

  std::vector<Wide> fftw(std::vector<Wide> field, int sign) const {
    auto* data = reinterpret_cast<fftw_complex*>(field.data());
    fftw_plan plan = fftw_plan_dft_3d(static_cast<int>(size[2]), static_cast<int>(size[1]),
                                      static_cast<int>(size[0]), data, data, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return field;
  }

  /// Computes the normalised transform, with the pruned modes set to zero.
  std::vector<Wide> modes_of(const std::vector<Wide>& field) const {
    std::vector<Wide> modes = fftw(field, FFTW_FORWARD);
    test::for_each_in({{{0, size[0]}, {0, size[1]}, {0, size[2]}}}, [&](Index at, Triple i) {
      modes[at] /= static_cast<double>(total());
      for (int axis = 0; axis < 3; ++axis) {
        if (std::min(i[axis], size[axis] - i[axis]) > highest(axis)) modes[at] = 0;
      }
    });
    return modes;
  }

  std::mt19937_64 generator;
  std::vector<Index> points;
  Triple size{1, 1, 1};
  Options options;
  Index batch;
};

void expect_whole_cover(const Case& c, const Distribution& distribution, bool real) {
  double modes = 1;
  for (int axis = 0; axis < 3; ++axis) {
    modes *= static_cast<double>(
        real && axis == 0 ? c.highest(0) + 1 : std::min(c.size[axis], 2 * c.highest(axis) + 1));
  }
  EXPECT_EQ(world().sum(static_cast<double>(distribution.points().size())), c.total());
  EXPECT_EQ(world().sum(static_cast<double>(distribution.modes().size())), modes);
  if (c.options.order != Order::restored || c.options.truncation != Truncation::none) return;
  EXPECT_EQ(distribution.modes().box[1], distribution.points().box[1]);
  EXPECT_EQ(distribution.modes().box[2], distribution.points().box[2]);
  EXPECT_EQ(distribution.modes().stride[0], 1);
}

template <class Value>
void check_transform(Case c) {
  using Mode = typename Transform<Value>::Mode;
  constexpr bool kReal = std::is_floating_point_v<Value>;
  constexpr double kTolerance = 40 * std::numeric_limits<typename Mode::value_type>::epsilon();
  Transform<Value> transform(MPI_COMM_WORLD, c.points, c.options, c.batch);
  expect_whole_cover(c, transform, kReal);

  const Portion& my_points = transform.points();
  const Portion& my_modes = transform.modes();
  std::vector<std::vector<Wide>> spectra;
  std::vector<Value> points(my_points.size() * c.batch);
  for (Index f = 0; f < c.batch; ++f) {
    const std::vector<Wide> field = c.random_field(kReal);
    spectra.push_back(c.modes_of(field));
    my_points.for_each([&](Index at, Triple i) {
      if constexpr (kReal) {
        points[f * my_points.size() + at] = static_cast<Value>(field[c.place(i)].real());
      } else {
        points[f * my_points.size() + at] = static_cast<Value>(field[c.place(i)]);
      }
    });
  }

  std::vector<Mode> modes(my_modes.size() * c.batch, Mode(NAN));
  const std::vector<Value> input = points;
  transform.forward(points, modes);
  EXPECT_TRUE(points == input);
  const std::vector<Mode> output = modes;
  std::ranges::fill(points, Value(NAN));
  transform.backward(modes, points);
  EXPECT_TRUE(modes == output);

  Worst forward;
  Worst backward;
  for (Index f = 0; f < c.batch; ++f) {
    my_modes.for_each([&](Index at, Triple i) {
      forward.add(std::abs(Wide(modes[f * my_modes.size() + at]) -
                           spectra[f][c.place_of_mode(transform, i)]));
    });
    const std::vector<Wide> truncated = c.fftw(spectra[f], FFTW_BACKWARD);
    my_points.for_each([&](Index at, Triple i) {
      backward.add(std::abs(Wide(points[f * my_points.size() + at]) - truncated[c.place(i)]));
    });
  }
  EXPECT_LT(forward.value * std::sqrt(c.total()), kTolerance);
  EXPECT_LT(backward.value, kTolerance);
}

// Two fields go in, and their product, a function of position and the first one come out.
template <class T>
void check_fused(Case c, double tolerance) {
  FusedOperation<T> fused(MPI_COMM_WORLD, c.points, 2, 3, c.options);
  const Index size = fused.modes().size();
  const auto ramp = [](Triple i) { return static_cast<double>(i[0] - 2 * i[1] + 3 * i[2]) / 256; };
  std::vector<std::complex<T>> modes(3 * size);
  std::array<std::vector<Wide>, 3> expected;
  for (int f = 0; f < 2; ++f) {
    const std::vector<Wide> spectrum = c.modes_of(c.random_field(true));
    fused.modes().for_each(
        [&](Index at, Triple i) { modes[f * size + at] = spectrum[c.place_of_mode(fused, i)]; });
    expected[f] = c.fftw(spectrum, FFTW_BACKWARD);
  }
  expected[2] = expected[0];
  test::for_each_in({{{0, c.size[0]}, {0, c.size[1]}, {0, c.size[2]}}}, [&](Index at, Triple i) {
    expected[0][at] *= expected[1][at];
    expected[1][at] = ramp(i);
  });

  fused.apply(std::span(modes).first(2 * size), modes, [&](const Points<T>& points) {
    for (Index i = 0; i < points.size(); ++i) {
      points.output(0)[i] = points.input(0)[i] * points.input(1)[i];
      points.output(1)[i] = static_cast<T>(ramp(points.position(i)));
      points.output(2)[i] = points.input(0)[i];
    }
  });
  Worst worst;
  for (int f = 0; f < 3; ++f) {
    const std::vector<Wide> spectrum = c.modes_of(expected[f]);
    fused.modes().for_each([&](Index at, Triple i) {
      worst.add(std::abs(Wide(modes[f * size + at]) - spectrum[c.place_of_mode(fused, i)]));
    });
  }
  EXPECT_LT(worst.value, tolerance);
}

template <class Check>
void for_random_cases(unsigned first_seed, unsigned count, const Check& check) {
  const std::vector<InstructionSet> sets = supported_instruction_sets();
  for (unsigned seed = first_seed + 1000 * world().size(), end = seed + count; seed < end; ++seed) {
    const Case c(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", points " + testing::PrintToString(c.points));
    use_instruction_set(sets[seed % sets.size()]);
    check(c);
  }
  use_instruction_set(sets.front());
}

TEST(Transform, RealDoublesEqualFftw) { for_random_cases(0, 60, check_transform<double>); }
TEST(Transform, RealFloatsEqualFftw) { for_random_cases(100, 20, check_transform<float>); }
TEST(Transform, ComplexDoublesEqualFftw) {
  for_random_cases(200, 30, check_transform<std::complex<double>>);
}
TEST(Transform, ComplexFloatsEqualFftw) {
  for_random_cases(300, 20, check_transform<std::complex<float>>);
}

TEST(FusedOperation, EqualsSeparateTransformsByFftw) {
  for_random_cases(400, 30, [](const Case& c) { check_fused<double>(c, 1e-14); });
  for_random_cases(500, 10, [](const Case& c) { check_fused<float>(c, 2e-6); });
}

TEST(FusedOperation, LossyTransportsStayNearTheirPrecision) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU has this choice";
  for (const auto& [transport, tolerance] : {std::pair{Transport::float32, 1e-6},
                                             {Transport::half, 4e-3},
                                             {Transport::scaled_half, 4e-3},
                                             {Transport::fixed16, 2e-4}}) {
    for_random_cases(600 + 10 * static_cast<unsigned>(transport), 8,
                     [lossy = transport, bound = tolerance](Case c) {
                       c.options.execution.transport = lossy;
                       check_fused<double>(c, bound);
                       check_fused<float>(c, std::max(bound, 2e-6));
                     });
  }
}

TEST(Transform, WorksOnAnyCommunicator) {
  const OwnedCommunicator half = world().split(world().rank() % 2);
  const Index n = 10 + world().rank() % 2;
  Transform<double> transform(half.handle(), {n, n, n}, {.execution = test::as_tested({})});
  const std::vector<double> ones(transform.points().size(), 1);
  std::vector<Wide> modes(transform.modes().size());
  transform.forward(ones, modes);
  Worst worst;
  transform.modes().for_each(
      [&](Index at, Triple i) { worst.add(std::abs(modes[at] - (i == Triple{} ? 1.0 : 0.0))); });
  EXPECT_LT(worst.value, 1e-15);
}

template <class Error = CollectiveError, class Work>
void expect_on_every_rank(const std::string& complaint, const Work& work) {
  try {
    work();
    ADD_FAILURE() << "no error about " << complaint;
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr(complaint));
  }
}

TEST(BadInput, ImpossiblePlansAreRefusedOnEveryRank) {
  const auto make = [](const std::vector<Index>& points, const Execution& execution,
                       Index batch = 1) {
    return [=] { Transform<double>(MPI_COMM_WORLD, points, {.execution = execution}, batch); };
  };
  expect_on_every_rank("the process grid 7 x 2 does not match",
                       make({8, 8, 8}, {.process_grid = {7, 2}}));
  expect_on_every_rank("at least one point", make({8, 0}, {}));
  expect_on_every_rank("one to three axes", make({}, {}));
  expect_on_every_rank("at least one thread", make({8}, {.threads = 0}));
  expect_on_every_rank("at least one field", make({8}, {}, 0));
  expect_on_every_rank("only the native transport",
                       make({8, 8}, {.backend = Backend::cufft, .transport = Transport::half}));
  expect_on_every_rank("2^26 along", make({Index{1} << 45}, {}));
  expect_on_every_rank("2^50", make({1 << 20, 1 << 20, 1 << 20}, {}));
  if (world().size() == 1) return;
  expect_on_every_rank("not a slab layout", make({8, 8, 8}, {.layout = Layout::slab,
                                                             .process_grid = {1, world().size()}}));
  expect_on_every_rank("different sizes or options", make({8, world().is_root() ? 8 : 9}, {}));
}

TEST(BadInput, AWrongArraySizeOnOneRankIsReportedOnAllAndDoesNoHarm) {
  Transform<double> transform(MPI_COMM_WORLD, {12, 12, 12}, {.execution = test::as_tested({})});
  const int last = world().size() - 1;
  std::vector<double> points(transform.points().size() + (world().rank() == last ? 1 : 0), 2);
  std::vector<Wide> modes(transform.modes().size());
  expect_on_every_rank("rank " + std::to_string(last) + " has",
                       [&] { transform.forward(points, modes); });
  expect_on_every_rank("values for the points", [&] { transform.backward(modes, points); });
  points.resize(transform.points().size());
  transform.forward(points, modes);
  if (world().is_root()) {
    EXPECT_NEAR(modes[0].real(), 2, 1e-14);
  }
}

TEST(BadInput, AUsersExceptionReachesEveryRank) {
  FusedOperation<double> fused(
      MPI_COMM_WORLD, {12, 40, 12}, 1, 1,
      {.execution = test::as_tested({.threads = 2, .layout = Layout::pencil, .chunks = 4})});
  std::vector<Wide> modes(fused.modes().size());
  expect_on_every_rank("the last plane", [&] {
    fused.apply(modes, modes, [](const Points<double>& points) {
      if (points.position(0)[2] == 11) throw std::runtime_error("the last plane");
    });
  });
}

TEST(BadInput, OverlappingArraysAndMissingFieldsAreRefused) {
  Transform<Wide> transform(MPI_COMM_WORLD, {8, 8, 8}, {.order = Order::restored});
  std::vector<Wide> both(transform.points().size());
  expect_on_every_rank("overlap", [&] { transform.forward(both, both); });

  FusedOperation<double> fused(MPI_COMM_WORLD, {8, 8}, 1, 1);
  std::vector<Wide> modes(fused.modes().size());
  expect_on_every_rank("no field 1", [&] {
    fused.apply(modes, modes, [](const Points<double>& points) { points.output(1); });
  });
  expect_on_every_rank("my own", [&] {
    fused.apply(modes, modes, [](const Points<double>&) { throw TransportOverflow("my own"); });
  });
}

TEST(FusedOperation, ThePointFunctionCanAccumulateSums) {
  FusedOperation<double> fused(MPI_COMM_WORLD, {6, 21, 5}, 1, 1,
                               {.execution = test::as_tested({.threads = 3})});
  std::vector<Wide> modes(fused.modes().size());
  std::array<double, 3> by_thread{};
  fused.apply(modes, modes, [&](const Points<double>& points) {
    for (Index i = 0; i < points.size(); ++i) {
      points.output(0)[i] = 0;
      by_thread.at(points.thread()) += points.is_repeat(i) ? 0 : 1;
    }
  });
  EXPECT_EQ(world().sum(by_thread[0] + by_thread[1] + by_thread[2]), 6 * 21 * 5);
}

TEST(BadInput, OverflowOfATransportNeverPassesSilently) {
  if (test::on_gpu()) GTEST_SKIP() << "only a CPU has this choice";
  if (world().size() == 1) GTEST_SKIP() << "nothing is sent";
  for (const Layout layout : {Layout::slab, Layout::pencil}) {
    for (const Transport transport :
         {Transport::float32, Transport::half, Transport::scaled_half, Transport::fixed16}) {
      Transform<double> transform(MPI_COMM_WORLD, {32, 32, 16},
                                  {.execution = {.layout = layout, .transport = transport}});
      const double large = transport == Transport::half ? 1e6 : 1e200;
      const std::vector<double> points(transform.points().size(), large);
      std::vector<Wide> modes(transform.modes().size());
      if (transport == Transport::float32 || transport == Transport::half) {
        expect_on_every_rank<TransportOverflow>("overflowed",
                                                [&] { transform.forward(points, modes); });
        continue;
      }
      transform.forward(points, modes);
      if (world().is_root()) {
        EXPECT_NEAR(modes[0].real() / large, 1, 1e-3);
      }
    }
  }
}

}  // namespace
}  // namespace whorl::fft
