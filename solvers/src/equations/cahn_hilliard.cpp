// The Cahn-Hilliard equation, in which a mixture separates into the phases c = -1 and c = 1:
//
//     dc/dt = mobility lap(c^3 - c - width^2 lap c)
#include "solvers/src/equations/equation.hpp"

namespace whorl::solvers {
namespace {

/// The linear part, mobility lap(2 c - width^2 lap c).
struct CahnHilliardOperator {
  double mobility;
  double width;

  template <class T>
  WHORL_KERNEL T operator()(Wavevector<T> k) const {
    return -static_cast<T>(mobility) * k.squared() *
           (2 + static_cast<T>(width * width) * k.squared());
  }
};

/// The rest, mobility lap(c^3 - 3 c). Its derivative with respect to c vanishes in both phases.
struct CahnHilliardTerm {
  static constexpr int kProducts = 1;
  int input;  ///< the index of c among the inputs
  double mobility;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> inputs, Values<T> potential) const {
    const T c = inputs[input];
    potential[0] = c * (c * c - 3);
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> potential, Modes<T> tendency) const {
    tendency.subtract(0, dot(static_cast<T>(mobility) * k, k) * potential[0]);
  }
};

/// Sums the mean, the variance, and the free energy of the interfaces, width^2 |grad c|^2 / 2.
struct CahnHilliardSums {
  double width;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> c, Values<double> sums) const {
    const Complex<T> mode = c[0];
    sums[0] += (1 - unless_mean(k)) * mode.re;
    sums[1] += unless_mean(k) * norm(mode);
    sums[2] += width * width / 2 * k.squared() * norm(mode);
  }
};

/// The rest of the free energy, (c^2 - 1)^2 / 4, at one point.
struct DoubleWellEnergy {
  static constexpr int kProducts = 1;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> c, Values<T> energy) const {
    const T excess = c[0] * c[0] - 1;
    energy[0] = excess * excess / 4;
  }
};

void build_cahn_hilliard(options::Settings& settings, Model& model) {
  const double mobility = settings.number("physics.mobility");
  const double width = settings.number("physics.interface_width");
  const Field c = model.add_field("c", 1);
  require_condition(settings, c, {}, "a mixture stays in its box", model.domain);
  model.equations.add_linear_operator(c, CahnHilliardOperator{mobility, width});
  model.equations.add_nonlinear_term(c, CahnHilliardTerm{model.input("c"), mobility});
  model.equations.degree = 3;

  Diagnostics& diagnostics = model.diagnostics;
  const auto [mean, variance, free_energy] =
      diagnostics.declare_means("c_mean", "c_variance", "free_energy");
  diagnostics.add_spectral_average({mean, variance, free_energy}, c, CahnHilliardSums{width});
  diagnostics.physical_averages.push_back(
      PhysicalAverage::of({diagnostics.observable("c")}, DoubleWellEnergy{}, {free_energy}));
  diagnostics.add_statistics({free_energy, mean, variance});
  require_wavenumber(1.7 / width, 2.5 / width, "the interfaces", model);
}

}  // namespace

ModelDefinition cahn_hilliard() {
  return {"cahn_hilliard",
          {{.key = "physics.mobility",
            .bounds = options::kPositive,
            .default_value = "1",
            .help = "The mobility M in dc/dt = M laplacian(c^3 - c - w^2 laplacian(c)), in "
                    "length^2 / time."},
           {.key = "physics.interface_width",
            .bounds = options::kPositive,
            .required = true,
            .help = "The length w in dc/dt = M laplacian(c^3 - c - w^2 laplacian(c)). A flat "
                    "interface has the profile tanh(x / (sqrt(2) w))."}},
          build_cahn_hilliard};
}

}  // namespace whorl::solvers
