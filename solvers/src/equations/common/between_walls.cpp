#include "solvers/src/equations/common/between_walls.hpp"

#include "solvers/src/boundaries/wall_integrals.hpp"

namespace whorl::solvers {
namespace {

/// One row of a CouplingMatrix.
struct CouplingRow {
  static constexpr int kProducts = 1;

  int input;
  int last;  ///< the source's last component, which stands in for any that it lacks
  int target_component;
  Vector<double> weights;
  double weight_of_mean;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> inputs, Values<T> product) const {
    const Values<const T> source = inputs.from(input);
    product[0] = dot(weights.as<T>(), Vector<T>{source[0], source[last > 0 ? 1 : 0], source[last]});
  }
  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> product, Modes<T> tendency) const {
    const T weight = unless_mean(k) + (1 - unless_mean(k)) * static_cast<T>(weight_of_mean);
    tendency.add(target_component, weight * product[0]);
  }
};

}  // namespace

void correct_for_walls(const Field& field, const std::vector<MeanId>& means,
                       std::optional<MeanId> variance, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const std::array<double, 3>& length = model.domain.length;
  // The lift's mean is taken out first, so that a large one does not cancel in the variance.
  const double lift_mean = field.lift.mean(length);
  const double lift_variance = field.lift.variance(length);
  Lift fluctuation = field.lift;
  fluctuation.constant -= lift_mean;
  for (int c = 0; c < field.components; ++c) {
    if (field.has_mean_mode(c)) continue;
    const auto [of_modes, with_lift] = diagnostics.declare_means(
        "mean of the modes of " + field.name, "covariance with the lift of " + field.name);
    diagnostics.add_spectral_average(
        {of_modes, with_lift}, field.component(c),
        WallIntegrals::of(model.domain.grid, length, field.parity(c), fluctuation));
    diagnostics.derived_means.emplace_back([=, mean = means.at(c), of_modes = of_modes,
                                            with_lift = with_lift,
                                            is_even = field.parity(c).is_even()](Means& values) {
      values.set(mean, values[of_modes] + lift_mean);
      if (!variance) return;
      const double in_mean = is_even ? 0 : values[of_modes] * values[of_modes];
      values.set(*variance, std::max(0.0, values[*variance] - in_mean + 2 * values[with_lift] +
                                              lift_variance));
    });
  }
}

bool keeps_parity(const Field& source, const Field& target, const CouplingMatrix& matrix) {
  for (int row = 0; row < target.components; ++row) {
    for (int column = 0; column < source.components; ++column) {
      if (matrix[row][column] != 0 && source.parity(column) != target.parity(row)) return false;
    }
  }
  return true;
}

void couple_at_points(const Field& source, const Field& target, const CouplingMatrix& matrix,
                      bool spares_mean, Model& model) {
  const int input = model.input(source.name);
  for (int row = 0; row < target.components; ++row) {
    const auto& [x, y, z] = matrix[row];
    if (x == 0 && y == 0 && z == 0) continue;
    NonlinearTerm term = NonlinearTerm::of(
        target, CouplingRow{input, source.components - 1, row, {x, y, z}, spares_mean ? 0.0 : 1.0});
    term.is_extra = true;
    model.equations.add_term(term);
  }
}

}  // namespace whorl::solvers
