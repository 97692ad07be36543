#include "solvers/src/equations/scalar/bounds.hpp"

#include <algorithm>

#include "solvers/src/expression/interval_arithmetic.hpp"

namespace whorl::solvers {
namespace {

using Box = std::vector<Interval>;  // one interval for each scalar

/// `side` is -1 for the lower end and 1 for the upper.
double& end_of(Interval& range, int side) { return side < 0 ? range.lowest : range.highest; }

double scale_of(Interval range) {
  const double scale = std::max({range.width(), std::abs(range.lowest), std::abs(range.highest)});
  return scale > 0 ? scale : 1;
}

class InvariantRegion {
 public:
  InvariantRegion(const std::vector<ScalarEquation>& scalars, const Domain& domain)
      : scalars_(scalars) {
    coordinates_ = coordinate_ranges(domain);
    for (const ScalarEquation& scalar : scalars) reactions_.push_back(scalar.reaction);
  }

  std::map<std::string, Bounds> operator()(const std::map<std::string, Interval>& ranges) const {
    Box initial;
    for (const ScalarEquation& scalar : scalars_) {
      Interval& range = initial.emplace_back(ranges.at(scalar.name));
      for (const double value : scalar.boundary_values)
        range = {std::min(range.lowest, value), std::max(range.highest, value)};
    }
    const Box box = grow(initial);
    Box typical = box;
    for (std::size_t i = 0; i < box.size(); ++i) {
      for (const int side : {-1, 1}) {
        if (std::isinf(end_of(typical[i], side)))
          end_of(typical[i], side) = end_of(initial[i], side);
      }
    }
    std::map<std::string, Bounds> bounds;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (std::isinf(box[i].lowest) && std::isinf(box[i].highest)) continue;
      bounds[scalars_[i].name] = {box[i], std::isinf(box[i].lowest) ? 0 : growth(i, -1, typical),
                                  std::isinf(box[i].highest) ? 0 : growth(i, 1, typical),
                                  steepest_slope(i, typical)};
    }
    return bounds;
  }

 private:
  /// An upper bound on the rate at which scalar i's reaction pushes it towards `side`, when it has
  /// this value.
  double outward_rate(std::size_t i, int side, double value, Box box) const {
    box[i] = {value, value};
    Interval rate = enclose(reactions_[i], box, coordinates_);
    return side * end_of(rate, side);
  }

  /// The nearest value, from a face of the box outwards, that the reaction cannot push across.
  double barrier(std::size_t i, int side, Box box, double scale) const {
    const double face = end_of(box[i], side);
    const auto holds = [&](double value) { return outward_rate(i, side, value, box) <= 0; };
    if (std::isinf(face) || holds(face)) return face;
    // An unstable equilibrium may be the only such value. It is usually 0, 1, -1 or a constant of
    // the formula.
    std::vector<double> candidates{0, 1, -1};
    for (int n = 1; n < reactions_[i].constant_count; ++n)
      candidates.push_back(reactions_[i].constants[n]);
    for (int power = -8; power <= 24; ++power)
      candidates.push_back(face + side * std::ldexp(scale, power));
    std::erase_if(candidates, [&](double value) {
      return !std::isfinite(value) || side * (value - face) <= 0 || !holds(value);
    });
    if (candidates.empty()) return side * HUGE_VAL;
    double outer = side < 0 ? std::ranges::max(candidates) : std::ranges::min(candidates);
    double inner = face;
    for (int halving = 0; halving < 30; ++halving) {
      const double middle = (inner + outer) / 2;
      (holds(middle) ? outer : inner) = middle;
    }
    return outer;
  }

  /// Widens the box until no reaction points outwards. Moving one face can invalidate another, and
  /// a face that keeps moving is sent to infinity.
  Box grow(const Box& initial) const {
    constexpr int kPatientRounds = 16;
    Box box = initial;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (scalars_[i].has_source) box[i] = {};
    }
    bool moved = true;
    for (int round = 0; moved; ++round) {
      moved = false;
      for (std::size_t i = 0; i < box.size(); ++i) {
        for (const int side : {-1, 1}) {
          const double next = barrier(i, side, box, scale_of(initial[i]));
          if (next == end_of(box[i], side)) continue;
          end_of(box[i], side) = round < kPatientRounds ? next : side * HUGE_VAL;
          moved = true;
        }
      }
    }
    return box;
  }

  double growth(std::size_t i, int side, Box box) const {
    const double excursion = 1e-3 * scale_of(box[i]);
    const double rate = outward_rate(i, side, end_of(box[i], side) + side * excursion, box);
    return std::isfinite(rate) ? std::max(0.0, rate / excursion) : 0;
  }

  double steepest_slope(std::size_t i, const Box& box) const {
    constexpr int kIntervals = 16;
    const double step = box[i].width() / kIntervals;
    double steepest = 0;
    for (int n = 0; n < kIntervals && step > 0; ++n) {
      const double value = box[i].lowest + n * step;
      const double change = outward_rate(i, 1, value + step, box) - outward_rate(i, 1, value, box);
      if (std::isfinite(change)) steepest = std::max(steepest, std::abs(change) / step);
    }
    return steepest;
  }

  std::vector<ScalarEquation> scalars_;
  std::vector<Program> reactions_;
  std::vector<Interval> coordinates_;
};

}  // namespace

BoundsRule maximum_principle(const std::vector<ScalarEquation>& scalars, const Domain& domain) {
  constexpr std::size_t kMostOperands = 256;
  if (scalars.empty() || scalars.size() > kMostOperands) return nullptr;
  return InvariantRegion(scalars, domain);
}

}  // namespace whorl::solvers
