// The sine and cosine transforms of the public interface, against direct sums and FFTW.
#include <fftw3.h>
#include <gmock/gmock.h>

#include <bit>
#include <numbers>
#include <random>
#include <utility>

#include "support/device.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft {
namespace {

using Coefficient = std::complex<double>;
using WholeField = std::vector<Coefficient>;

/// A random grid with walls, which is the same on every rank. Its sums follow the header's text.
struct WalledCase {
  explicit WalledCase(unsigned seed) : random(seed + 1000 * test::world().size()) {
    points.resize(1 + seed % 3);
    walls = 1 + seed / 3 % ((1U << points.size()) - 1);
    const std::array<Index, 8> sizes{1, 2, 5, 6, 8, 9, 18, 35};
    for (int axis = 0; axis < std::ssize(points); ++axis) {
      points[axis] = sizes[random() % (points.size() == 3 && axis > 0 ? 7 : 8)];
      all_points[axis].end = points[axis];
    }
    options.truncation = random() % 2 == 0 ? Truncation::none : Truncation::two_thirds;
    options.order = random() % 2 == 0 ? Order::transposed : Order::restored;
    options.execution =
        test::as_tested({.threads = static_cast<int>(1 + random() % 2),
                         .layout = random() % 2 == 0 ? Layout::slab : Layout::pencil,
                         .chunks = static_cast<int>(random() % 4)});
    for (int axis = 0; axis < 3; ++axis) {
      const Index period = (has_walls(axis) ? 2 : 1) * all_points[axis].end;
      const Index highest = options.truncation == Truncation::none ? period / 2 : (period - 1) / 3;
      const bool is_one_sided = has_walls(axis) || axis == half_axis();
      all_modes[axis].end = is_one_sided ? highest + 1 : std::min(period, 2 * highest + 1);
    }
  }

  bool has_walls(int axis) const { return (walls >> axis & 1U) != 0; }
  int half_axis() const { return std::countr_one(walls); }
  static Index offset(const Box& all, const test::Triple& i) {
    return (i[2] * all[1].end + i[1]) * all[0].end + i[0];
  }

  FieldSeries random_series() {
    FieldSeries series{};
    for (int axis = 0; axis < 3; ++axis) {
      if (has_walls(axis)) series[axis] = static_cast<Series>(1 + random() % 4);
    }
    return series;
  }
  WholeField random_field() {
    WholeField field(volume(all_points));
    for (Coefficient& value : field) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    return field;
  }

  /// The factor between a mode and a point along an axis whose cells have unit length.
  Coefficient factor(Series series, int axis, Index m, Index point, bool to_modes) const {
    const Index n = all_points[axis].end;
    const double k = wavenumber(series, m, static_cast<double>(n));
    if (series == Series::fourier) {
      const bool has_conjugate = axis == half_axis() && m != 0 && 2 * m != n;
      const double gain = axis > 0 ? std::numbers::sqrt2 : to_modes ? 1 : 2;
      return std::polar(has_conjugate ? gain : 1, k * static_cast<double>(point));
    }
    const double cutoff =
        std::numbers::pi * (options.truncation == Truncation::none ? 1 + 1e-9 : 2 / 3.0 - 1e-9);
    if (k > cutoff) return 0;
    const bool is_quarter = series == Series::quarter_cosine || series == Series::quarter_sine;
    const double gain = !is_quarter && m % n == 0 ? 1 : std::numbers::sqrt2;
    const double angle = k * (static_cast<double>(point) + 0.5);
    const bool is_sine = series == Series::sine || series == Series::quarter_sine;
    return is_sine ? Coefficient(0, gain * std::sin(angle)) : gain * std::cos(angle);
  }

  WholeField sum(const Distribution& distribution, const FieldSeries& series, WholeField values,
                 bool to_modes) const {
    Box from = to_modes ? all_points : all_modes;
    for (int axis = 0; axis < std::ssize(points); ++axis) {
      Box to = from;
      to[axis] = (to_modes ? all_modes : all_points)[axis];
      WholeField sums(volume(to));
      for (Index i = 0; i < to[axis].end; ++i) {
        for (Index j = 0; j < from[axis].end; ++j) {
          const Index m = distribution.mode_number(axis, to_modes ? i : j);
          Coefficient weight = factor(series[axis], axis, m, to_modes ? j : i, to_modes);
          if (to_modes) weight = std::conj(weight) / static_cast<double>(points[axis]);
          Box face = to;
          face[axis] = {i, i + 1};
          test::for_each_in(face, [&](Index /*at*/, test::Triple place) {
            Coefficient& total = sums[offset(to, place)];
            place[axis] = j;
            total += weight * values[offset(from, place)];
          });
        }
      }
      values = sums;
      from = to;
    }
    for (Coefficient& value : values) value = to_modes ? value : value.real();
    return values;
  }

  std::mt19937 random;
  std::vector<Index> points;
  unsigned walls;
  Box all_points{{{0, 1}, {0, 1}, {0, 1}}};
  Box all_modes{};
  Options options;
};

template <class T>
void check_walled_transform(unsigned seed) {
  WalledCase c(seed);
  c.options.series = c.random_series();
  const Index batch = seed % 4 != 0 ? 1 : c.points.size() == 1 ? 35 : 5;
  Transform<T> transform(MPI_COMM_WORLD, c.points, c.options, batch);
  const Portion& my_points = transform.points();
  const Portion& my_modes = transform.modes();
  EXPECT_EQ(test::world().sum(static_cast<double>(my_modes.size())), volume(c.all_modes));

  std::vector<WholeField> fields;
  std::vector<T> points(batch * my_points.size());
  for (Index f = 0; f < batch; ++f) {
    fields.push_back(c.random_field());
    my_points.for_each([&](Index at, test::Triple i) {
      points[f * my_points.size() + at] =
          static_cast<T>(fields[f][WalledCase::offset(c.all_points, i)].real());
    });
  }
  std::vector<std::complex<T>> modes(batch * my_modes.size(), std::complex<T>(NAN));
  transform.forward(points, modes);

  test::Worst worst;
  for (Index f = 0; f < batch; ++f) {
    const WholeField spectrum = c.sum(transform, c.options.series, fields[f], true);
    my_modes.for_each([&](Index at, test::Triple i) {
      std::complex<T>& mode = modes[f * my_modes.size() + at];
      const Coefficient expected = spectrum[WalledCase::offset(c.all_modes, i)];
      worst.add(std::abs(Coefficient(mode) - expected));
      // The series lacks this mode, so the way back must ignore it.
      if (std::abs(expected) < 1e-13) mode = {0.125, 0.25};
    });
    if (c.options.truncation != Truncation::none)
      fields[f] = c.sum(transform, c.options.series, spectrum, false);
  }
  std::ranges::fill(points, NAN);
  transform.backward(modes, points);
  for (Index f = 0; f < batch; ++f) {
    my_points.for_each([&](Index at, test::Triple i) {
      worst.add(points[f * my_points.size() + at] -
                fields[f][WalledCase::offset(c.all_points, i)].real());
    });
  }
  EXPECT_LT(worst.value, 200 * std::numeric_limits<T>::epsilon()) << "seed " << seed;
}

TEST(Series, TransformsEqualDirectSums) {
  const unsigned cases = test::world().size() > 4 ? 9 : 63;
  for (unsigned seed = 0; seed < cases; ++seed)
    seed % 5 == 0 ? check_walled_transform<float>(seed) : check_walled_transform<double>(seed);
}

// Two fields go in. Their product, and the first times a function of position, come out.
void check_walled_product(unsigned seed) {
  WalledCase c(seed);
  const std::vector<FieldSeries> inputs{c.random_series(), c.random_series()};
  const std::vector<FieldSeries> outputs{c.random_series(), c.random_series()};
  FusedOperation<double> fused(MPI_COMM_WORLD, c.points, inputs, outputs, c.options);
  const Index size = fused.modes().size();
  const auto ramp = [](test::Triple i) {
    return static_cast<double>(i[0] - 2 * i[1] + 3 * i[2]) / 64;
  };
  WholeField modes(2 * size);
  std::array<WholeField, 2> fields;
  for (int f = 0; f < 2; ++f) {
    const WholeField spectrum = c.sum(fused, inputs[f], c.random_field(), true);
    fused.modes().for_each([&](Index at, test::Triple i) {
      modes[f * size + at] = spectrum[WalledCase::offset(c.all_modes, i)];
    });
    fields[f] = c.sum(fused, inputs[f], spectrum, false);
  }
  test::for_each_in(c.all_points, [&](Index at, test::Triple i) {
    fields[1][at] = std::exchange(fields[0][at], fields[0][at] * fields[1][at]) * ramp(i);
  });

  fused.apply(modes, modes, [&](const Points<double>& points) {
    for (Index i = 0; i < points.size(); ++i) {
      points.output(0)[i] = points.input(0)[i] * points.input(1)[i];
      points.output(1)[i] = points.input(0)[i] * ramp(points.position(i));
    }
  });
  test::Worst worst;
  for (int f = 0; f < 2; ++f) {
    const WholeField spectrum = c.sum(fused, outputs[f], fields[f], true);
    fused.modes().for_each([&](Index at, test::Triple i) {
      worst.add(std::abs(modes[f * size + at] - spectrum[WalledCase::offset(c.all_modes, i)]));
    });
  }
  EXPECT_LT(worst.value, 1e-14) << "seed " << seed;
}

TEST(Series, FusedOperationsEqualDirectSums) {
  if (test::world().size() > 4) GTEST_SKIP() << "up to four ranks suffice";
  for (unsigned seed = 0; seed < 21; ++seed) check_walled_product(seed);
}

TEST(Series, AreFftwsRealTransformsOfTypesTwoAndFour) {
  constexpr int kLength = 120;
  std::mt19937 random(1);
  std::vector<double> points(kLength);
  for (double& value : points) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  for (const auto& [series, kind] : {std::pair{Series::cosine, FFTW_REDFT10},
                                     {Series::sine, FFTW_RODFT10},
                                     {Series::quarter_cosine, FFTW_REDFT11},
                                     {Series::quarter_sine, FFTW_RODFT11}}) {
    std::vector<double> expected = points;
    fftw_plan plan =
        fftw_plan_r2r_1d(kLength, expected.data(), expected.data(), kind, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    expected.insert(series == Series::sine ? expected.begin() : expected.end(), 0);

    Transform<double> transform(MPI_COMM_SELF, {kLength},
                                {.execution = test::as_tested({}), .series = {series}});
    WholeField modes(kLength + 1);
    transform.forward(points, modes);
    const bool is_sine = series == Series::sine || series == Series::quarter_sine;
    test::Worst worst;
    for (int m = 0; m <= kLength; ++m) {
      const bool is_lone = m == (series == Series::cosine ? 0 : kLength);
      const double size = expected[m] / kLength / (is_lone ? 2 : std::numbers::sqrt2);
      worst.add(std::abs(modes[m] - (is_sine ? Coefficient(0, -size) : size)));
    }
    EXPECT_LT(worst.value, 1e-15);
  }
}

TEST(Series, BadChoicesAreRefusedOnEveryRank) {
  const auto refusal = [](const std::string& text) {
    return testing::ThrowsMessage<CollectiveError>(testing::HasSubstr(text));
  };
  const auto transform = [](FieldSeries series) {
    return [=] { Transform<double>(MPI_COMM_WORLD, {8, 8}, {.series = series}); };
  };
  const auto fused = [](const std::vector<FieldSeries>& outputs, FieldSeries common = {}) {
    return [=] {
      FusedOperation<double>(MPI_COMM_WORLD, {8, 8}, {{Series::sine}}, outputs, {.series = common});
    };
  };
  EXPECT_THAT(transform({Series::sine, Series::sine, Series::sine}), refusal("given for z"));
  EXPECT_THAT(transform({static_cast<Series>(5)}), refusal("no such series"));
  EXPECT_THAT([] { Transform<Coefficient>(MPI_COMM_WORLD, {8}, {.series = {Series::cosine}}); },
              refusal("needs real values"));
  EXPECT_THAT(fused({{Series::fourier, Series::sine}}), refusal("periodic along the same axes"));
  EXPECT_THAT(fused({{Series::sine}}, {Series::sine}), refusal("not both"));
  EXPECT_THAT(fused({}), refusal("at least one field"));
  if (test::world().size() == 1) return;
  const Series mine = test::world().is_root() ? Series::sine : Series::cosine;
  EXPECT_THAT(transform({mine}), refusal("different sizes or options"));
  EXPECT_THAT(fused({{mine}}), refusal("different sizes or options"));
}

}  // namespace
}  // namespace whorl::fft
