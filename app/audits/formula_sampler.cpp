#include "app/audits/formula_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <utility>

#include "solvers/src/loops/means.hpp"
#include "whorl/fft.hpp"

namespace whorl::app {
namespace {

using fft::Index;
using solvers::ratio_or_zero;

/// A Kronecker sequence: it fills the box evenly, and no wave has the same phase at all its points.
std::vector<Position> scattered_points(const solvers::Domain& domain) {
  constexpr int kPoints = 4096;
  const Position steps{std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3};
  std::vector<Position> points(kPoints);
  for (int i = 0; i < kPoints; ++i) {
    for (int axis = 0; axis < domain.dimensions(); ++axis) {
      points[i][axis] = domain.grid.points(axis) > 1
                            ? domain.length[axis] * std::fmod((i + 1) * steps[axis], 1)
                            : domain.offset(axis, 0);
    }
  }
  return points;
}

Position with_offset(Position position, int axis, double offset) {
  position[axis] = offset;
  return position;
}

bool is_chebyshev(const solvers::Domain& domain, int axis) {
  return domain.grid.bases()[axis] == fft::Basis::chebyshev;
}

/// The offset that lies a fraction of a cell beyond a grid point. The cells of a Chebyshev axis are
/// equal in the angle.
double offset_beyond(const solvers::Domain& domain, int axis, Index point, double cells) {
  if (!is_chebyshev(domain, axis)) return domain.offset(axis, point) + cells * domain.spacing(axis);
  const double angle = std::numbers::pi * (static_cast<double>(point) + 0.5 + cells) /
                       static_cast<double>(domain.grid.points(axis));
  return domain.length[axis] * std::pow(std::sin(angle / 2), 2);
}

Position nearest_grid_point(Position position, const solvers::Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    const double cells = is_chebyshev(domain, axis)
                             ? std::acos(1 - 2 * position[axis] / domain.length[axis]) /
                                       std::numbers::pi *
                                       static_cast<double>(domain.grid.points(axis)) -
                                   0.5
                             : (position[axis] - domain.offset(axis, 0)) / domain.spacing(axis);
    const Index point = std::llround(cells);
    position[axis] = domain.offset(axis, std::clamp<Index>(point, 0, domain.grid.points(axis) - 1));
  }
  return position;
}

double mean_of_samples(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squares_about(double mean, std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

/// The sum of squared differences between `truth` and the modes up to `highest`, when those are
/// evaluated a fraction of a cell from the grid points. `truth` may cover only a part of the line.
double squared_error(fft::Transform<double>& transform, std::vector<std::complex<double>> modes,
                     Index highest, double cells, std::span<const double> truth) {
  const auto points = static_cast<Index>(transform.points().size());
  for (Index m = 0; m < std::ssize(modes); ++m) {
    const double angle =
        2 * std::numbers::pi * cells * static_cast<double>(m) / static_cast<double>(points);
    const std::complex<double> shift = 2 * m == points ? std::cos(angle) : std::polar(1.0, angle);
    modes[m] *= m <= highest ? shift : 0;
  }
  std::vector<double> predicted(points);
  transform.backward(modes, predicted);
  double sum = 0;
  for (Index i = 0; i < std::ssize(truth); ++i) sum += std::pow(predicted[i] - truth[i], 2);
  return sum;
}

/// The values along a line at the grid points, and then at two fractions of a cell beyond them.
struct LineSamples {
  std::array<double, 3> cells;
  std::array<std::vector<double>, 3> values;
};

/// Returns the squared errors of all modes and of those up to `highest`. `period` has the values at
/// the grid points, and may continue beyond the line.
std::array<double, 2> errors_of_line(fft::Transform<double>& transform,
                                     std::span<const double> period, Index highest,
                                     const LineSamples& line) {
  std::vector<std::complex<double>> modes(transform.modes().size());
  transform.forward(period, modes);
  std::array<double, 2> errors{};
  for (const int n : {1, 2}) {
    errors[0] += squared_error(transform, modes, std::ssize(modes), line.cells[n], line.values[n]);
    errors[1] += squared_error(transform, modes, highest, line.cells[n], line.values[n]);
  }
  return errors;
}

/// Like errors_of_line(), for the series of one parity that is added to a polynomial. Four lengths
/// of the box are a period of the mirrored line, whatever its parity.
std::array<double, 2> errors_between_walls(fft::Transform<double>& transform, LineSamples line,
                                           const solvers::Domain& domain, int axis,
                                           fft::Parity parity, const solvers::Lift& polynomial) {
  const Index points = domain.grid.points(axis);
  for (int n = 0; n < 3; ++n) {
    for (Index i = 0; i < points; ++i) {
      const double offset = offset_beyond(domain, axis, i, line.cells[n]);
      line.values[n][i] -= polynomial(with_offset({}, axis, offset));
    }
  }
  std::vector<double> period = line.values[0];
  for (const int side : {1, 0}) {
    for (Index i = std::ssize(period) - 1; i >= 0; --i)
      period.push_back(parity.is_odd(axis, side) ? -period[i] : period[i]);
  }
  const Index highest = domain.grid.used_modes(axis, parity).end - 1;
  return errors_of_line(transform, period, 2 * highest + (parity.is_shifted(axis) ? 1 : 0), line);
}

/// The distance from a face at which a function is sampled, since a condition may switch on it.
double just_inside(const solvers::Domain& domain, int axis) {
  return std::max(1e-7 * domain.length[axis], 100 * domain.rounding_error(axis));
}

}  // namespace

FormulaSampler::FormulaSampler(SpatialFunction function, const solvers::Domain& domain)
    : function_(std::move(function)), domain_(domain), points_(scattered_points(domain)) {
  constexpr int kArbitraryLines = 8;
  // Narrow features are most often put at the corner or the centre.
  const Position centre{domain.length[0] / 2, domain.length[1] / 2, domain.length[2] / 2};
  points_.push_back({});
  points_.push_back(nearest_grid_point(centre, domain));
  std::array<Position, 2> extremes{};
  for (const Position& point : points_) {
    const double value = function_(point);
    is_finite_ = is_finite_ && std::isfinite(value);
    if (value < lowest_) extremes[0] = point;
    if (value > highest_) extremes[1] = point;
    lowest_ = std::min(lowest_, value);
    highest_ = std::max(highest_, value);
  }
  lines_ = {extremes[0], extremes[1], centre};
  lines_.insert(lines_.end(), points_.begin(), points_.begin() + kArbitraryLines);
  if (domain.dimensions() == 1) lines_.resize(1);
  for (Position& line : lines_) line = nearest_grid_point(line, domain);
}

bool FormulaSampler::varies() const {
  return is_finite_ && highest_ - lowest_ > 1e-9 * std::max(-lowest_, highest_);
}

FaceMismatch FormulaSampler::compare_faces(int axis) const {
  if (domain_.grid.has_walls(axis)) return {};
  const double length = domain_.length[axis];
  const double range = highest_ - lowest_;
  const double step = just_inside(domain_, axis);
  FaceMismatch mismatch{.everywhere = true};
  bool repeats = true;
  double steepest = 0;
  double slope_jump = 0;
  for (const Position& point : points_) {
    const auto at = [&](double x) { return function_(with_offset(point, axis, x)); };
    const double lower = at(step);
    const double upper = at(length - step);
    const double lower_slope = at(2 * step) - lower;
    const double upper_slope = upper - at(length - 2 * step);
    const double jump = std::abs(upper - lower) / range;
    if (jump > mismatch.jump) mismatch = {lower, upper, jump, 0, mismatch.everywhere};
    mismatch.everywhere = mismatch.everywhere && jump > 0;
    slope_jump = std::max(slope_jump, std::abs(upper_slope - lower_slope));
    if (point[axis] == 0 || point == points_.back()) continue;
    const double value = at(point[axis]);
    steepest = std::max({steepest, std::abs(at(point[axis] + step) - value), std::abs(lower_slope),
                         std::abs(upper_slope)});
    repeats = repeats && std::abs(at(point[axis] + length) - value) < 1e-6 * range;
  }
  if (repeats) return {};
  // A slope so small that it would span the range only in ten box lengths is ignored.
  mismatch.slope_jump = slope_jump / std::max(steepest, range * step / length / 10);
  return mismatch;
}

WallMismatch FormulaSampler::compare_with_wall(int axis, int side, double value) const {
  const double step = just_inside(domain_, axis);
  WallMismatch mismatch;
  for (const Position& point : points_) {
    const double own =
        function_(with_offset(point, axis, side == 0 ? step : domain_.length[axis] - step));
    if (std::abs(own - value) > mismatch.jump) mismatch = {own, std::abs(own - value)};
  }
  return mismatch;
}

solvers::Lift FormulaSampler::fit_at_walls(const Position& through, int axis,
                                           fft::Parity parity) const {
  using Kind = solvers::WallCondition::Kind;
  solvers::WallConditions conditions{};
  for (int side = 0; side < 2; ++side) {
    const double step = (side == 0 ? 1 : -1) * just_inside(domain_, axis);
    const auto at = [&](int steps) {
      return function_(with_offset(through, axis, side * domain_.length[axis] + steps * step));
    };
    const bool is_odd = parity.is_odd(axis, side);
    const double number = is_odd ? 2 * at(1) - at(2) : (at(2) - at(1)) / step;
    conditions[axis][side] = {is_odd ? Kind::value : Kind::gradient,
                              std::isfinite(number) ? number : 0};
  }
  return solvers::lift_of(conditions, domain_.length);
}

double FormulaSampler::share_on_faces(int axis) const {
  double largest = 0;
  for (const Position& point : points_) {
    for (const double face : {0.0, domain_.length[axis]})
      largest = std::max(largest, std::abs(function_(with_offset(point, axis, face))));
  }
  return ratio_or_zero(largest, std::max(-lowest_, highest_));
}

bool FormulaSampler::is_sponge() const {
  const auto is_outside = [&](const Position& point) {
    return function_(point) > highest_ - 0.01 * (highest_ - lowest_);
  };
  return lowest_ < 0 && 4 * std::ranges::count_if(points_, is_outside) > std::ssize(points_);
}

std::vector<double> FormulaSampler::sample_line(Position through, int axis, double cells) const {
  std::vector<double> values(domain_.grid.points(axis));
  for (Index i = 0; i < std::ssize(values); ++i) {
    through[axis] = offset_beyond(domain_, axis, i, cells);
    values[i] = function_(through);
  }
  return values;
}

// Bisects towards the largest change. Across the final interval, only a discontinuous function
// still differs.
bool FormulaSampler::jumps_between(Position through, int axis, double from, double to) const {
  const auto at = [&](double x) { return function_(with_offset(through, axis, x)); };
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (from + to) / 2;
    const double value = at(middle);
    (std::abs(value - at(from)) > std::abs(at(to) - value) ? to : from) = middle;
  }
  return std::abs(at(to) - at(from)) > 1e-3 * (highest_ - lowest_);
}

InterpolationError FormulaSampler::interpolate_along(int axis) const {
  constexpr Index kLongestLine = 1 << 16;
  const Index points = domain_.grid.points(axis);
  if (points > kLongestLine) return {};
  const bool has_walls = domain_.grid.has_walls(axis);
  // The offsets are irrational, so that a wave and its alias differ there. Between walls they stay
  // below half a cell, which keeps the samples in the box.
  const std::array<double, 3> cells =
      has_walls ? std::array{0.0, 1 - std::numbers::sqrt2 / 2, 2 - std::numbers::phi}
                : std::array{0.0, 2 - std::numbers::phi, std::numbers::sqrt2 / 2};
  fft::Transform<double> transform(MPI_COMM_SELF, {has_walls ? 4 * points : points});
  const auto errors_of = [&](const Position& line, const LineSamples& samples) {
    if (!has_walls)
      return errors_of_line(transform, samples.values[0], domain_.grid.highest_mode(axis), samples);
    if (is_chebyshev(domain_, axis))
      return errors_between_walls(transform, samples, domain_, axis, {}, {});
    std::array least{HUGE_VAL, HUGE_VAL};
    for (const fft::Parity parity : {fft::Parity{}, fft::Parity::odd_at(axis, 0),
                                     fft::Parity::odd_at(axis, 1), fft::Parity::odd_along(axis)}) {
      const std::array errors = errors_between_walls(transform, samples, domain_, axis, parity,
                                                     fit_at_walls(line, axis, parity));
      // A value that is not finite is kept, as it is on a periodic axis.
      least = {std::min(errors[0], least[0]), std::min(errors[1], least[1])};
    }
    return least;
  };

  InterpolationError error;
  std::vector<double> all;
  double along_axis = 0;
  for (const Position& line : lines_) {
    LineSamples samples{cells, {}};
    std::vector<double> values;
    for (int n = 0; n < 3; ++n) {
      samples.values[n] = sample_line(line, axis, cells[n]);
      values.insert(values.end(), samples.values[n].begin(), samples.values[n].end());
    }
    const auto [aliased, truncated] = errors_of(line, samples);
    error.aliased += aliased;
    error.truncated += truncated;
    // In their order along the line, the samples are those of the three offsets in turn.
    const auto value = [&](Index n) { return samples.values[n % 3][n / 3]; };
    const auto place = [&](Index n) { return offset_beyond(domain_, axis, n / 3, cells[n % 3]); };
    Index steepest = 0;
    for (Index n = 1; n + 1 < 3 * points; ++n) {
      if (std::abs(value(n + 1) - value(n)) > std::abs(value(steepest + 1) - value(steepest)))
        steepest = n;
    }
    error.has_jump =
        error.has_jump || jumps_between(line, axis, place(steepest), place(steepest + 1));
    along_axis += squares_about(mean_of_samples(values), values);
    all.insert(all.end(), values.begin(), values.end());
  }
  // The errors are sums over two of the three offsets, hence the factor 2/3. The floor keeps the
  // rounding noise of lines that miss every feature from counting.
  const double noise_floor =
      std::pow(1e-6 * (highest_ - lowest_), 2) * static_cast<double>(all.size());
  const double variance = std::max(noise_floor, squares_about(mean_of_samples(all), all) * 2 / 3);
  return {ratio_or_zero(error.aliased, variance), ratio_or_zero(error.truncated, variance),
          ratio_or_zero(error.truncated, std::max(noise_floor, along_axis * 2 / 3)),
          error.has_jump};
}

double divergent_share(std::span<const SpatialFunction> components, const solvers::Domain& domain,
                       double cells) {
  double divergence_squared = 0;
  double gradient_squared = 0;
  for (Position point : scattered_points(domain)) {
    double divergence = 0;
    for (int axis = 0; axis < domain.dimensions(); ++axis) {
      if (!domain.varies_along(axis)) continue;
      const double step = cells * domain.spacing(axis);
      // A formula may have no value beyond a wall.
      if (domain.grid.has_walls(axis))
        point[axis] = std::min(std::max(point[axis], step / 2), domain.length[axis] - step / 2);
      for (int c = 0; c < std::ssize(components); ++c) {
        const double slope = (components[c](with_offset(point, axis, point[axis] + step / 2)) -
                              components[c](with_offset(point, axis, point[axis] - step / 2))) /
                             step;
        gradient_squared += slope * slope;
        divergence += c == axis ? slope : 0;
      }
    }
    divergence_squared += divergence * divergence;
  }
  return ratio_or_zero(divergence_squared, gradient_squared);
}

}  // namespace whorl::app
