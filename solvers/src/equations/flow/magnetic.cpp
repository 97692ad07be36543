// Incompressible magnetohydrodynamics, with B = mean_field + b as an Alfven velocity:
//
//     du/dt += B.grad b
//     db/dt = curl(u x B) + diffusivity lap b,  div b = 0
#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/flow/stress.hpp"

namespace whorl::solvers {
namespace {

/// B at one point.
template <int D>
struct TotalField {
  int input;
  Vector<double> mean;

  template <class T>
  WHORL_KERNEL Vector<T> operator()(Values<const T> in) const {
    return in.from(input).template vector<D>() + mean.as<T>();
  }
};

/// The Maxwell stress -B B. With `PressureOnly`, just the isotropic part whose divergence j x B
/// leaves out.
template <int D, bool PressureOnly>
struct Maxwell {
  TotalField<D> field;

  template <class T>
  WHORL_KERNEL Stress<T> operator()(Values<const T> in) const {
    const Vector<T> b = field(in);
    const T pressure = -b.squared() / 2;
    return PressureOnly
               ? Stress<T>{pressure, 0, pressure, 0, 0, pressure}
               : Stress<T>{-b.x * b.x, -b.x * b.y, -b.y * b.y, -b.x * b.z, -b.y * b.z, -b.z * b.z};
  }
};

/// The Lorentz force j x B, which is added to u x vorticity. This form takes more transforms, but
/// conserves energy even with aliasing.
template <int D>
struct Lorentz {
  TotalField<D> field;
  int current;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, Values<T> force) const {
    const Vector<T> j =
        D == 3 ? in.from(current).template vector<D>() : Vector<T>{0, 0, in[current]};
    force.template set<D>(force.template vector<D>() + cross(j, field(in)));
  }
};

/// curl(u x B)
template <int D>
struct Induction {
  static constexpr int kProducts = Curl<D>::kComponents;
  int velocity;
  TotalField<D> field;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<T> out) const {
    const Vector<T> force = cross(in.from(velocity).template vector<D>(), field(in));
    out.template set<kProducts>(D == 3 ? force : Vector<T>{force.z, 0, 0});
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    const Vector<Complex<T>> force =
        D == 3 ? in.template vector<D>() : Vector<Complex<T>>{{}, {}, in[0]};
    tendency.template add<D>(times_i(cross(k, force)));
  }
};

/// Sums the magnetic energy, its dissipation, the total energy, the cross helicity and the magnetic
/// helicity <a.b>, where a = curl b / k^2. In 2D, <a^2> replaces the magnetic helicity.
template <int D>
struct MagneticSums {
  double diffusivity;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Values<double> sums) const {
    const Vector<Complex<T>> u = state.template vector<D>();
    const Vector<Complex<T>> b = state.from(D).template vector<D>();
    sums[0] += norm(b) / 2;
    sums[1] += diffusivity * k.squared() * norm(b);
    sums[2] += (norm(u) + norm(b)) / 2;
    sums[3] += overlap(u, b);
    sums[4] += inverse_square(k) * (D == 3 ? overlap(b, times_i(cross(k, b))) : norm(b));
  }
};

/// The magnetic field passes its rounding errors on to the flow, as the mean field does to both.
void audit_magnetic_field(const Field& b, double mean_field_squared, Model& model) {
  const MeanId mean_square = measure_tail(b, model).mean_square;
  model.audit_rules.resolution.front().sources = [mean_square,
                                                  mean_field_squared](const Means& means) {
    return means[mean_square] + mean_field_squared;
  };
  ResolutionAudit& audit = audit_resolution(b, model);
  audit.largest_share = 0.1;
  audit.remedy = "raise the magnetic diffusivity or grid.points";
  audit.sources = [mean_field_squared](const Means& /*means*/) { return mean_field_squared; };
}

template <int D>
void add_magnetic_in(const options::Settings& settings, const Field& velocity, Model& model) {
  const double diffusivity = settings.number("physics.magnetic.diffusivity");
  require_along_walls(settings, "physics.magnetic.mean_field",
                      "no field line passes through a perfect conductor", model.domain);
  const Field b = model.add_field("magnetic", D);
  const Observable current =
      Observable::of("current", Curl<D>::kComponents, b, Curl<D>{}).defined_as("curl(magnetic)");
  model.diagnostics.observables.push_back(current);
  const TotalField<D> field{model.input(b.name),
                            read_vector(settings, "physics.magnetic.mean_field", model.domain)};
  if (model.equations.aliased) {
    model.equations.add_to_products(0, Lorentz<D>{field, model.input(current)});
    omit_gradient(NonlinearTerm::of(velocity, OmittedStress<D, Maxwell<D, true>>{{field}}), model);
  } else {
    add_stress<D>(velocity, Maxwell<D, false>{field}, model);
  }
  model.equations.add_nonlinear_term(b, Induction<D>{model.input(velocity.name), field});
  model.equations.add_linear_operator(b, Laplacian{diffusivity});
  model.equations.add_constraint(b, Solenoidal<D>{});
  model.timestep_rules.speeds.push_back(
      peak_loop(CellsCrossed<D>{field.input, field.mean, model.domain.inverse_spacing()}));

  const auto [energy, dissipation, total_energy, cross_helicity, helicity] =
      model.diagnostics.declare_means("magnetic_energy", "magnetic_dissipation", "total_energy",
                                      "cross_helicity",
                                      D == 3 ? "magnetic_helicity" : "potential_squared");
  std::vector<MeanId> means{energy, dissipation, total_energy, cross_helicity, helicity};
  model.diagnostics.add_spectral_average(means, velocity, MagneticSums<D>{diffusivity});
  // Between walls a field and its potential have different bases in 3D.
  if (D == 3 && model.domain.grid.has_walls()) means.pop_back();
  model.diagnostics.add_statistics(means);
  model.diagnostics.spectra.push_back({b, "magnetic_energy", "magnetic_", 0.5, true});
  audit_magnetic_field(b, field.mean.squared(), model);
  model.audit_rules.forecast = nullptr;
  model.audit_rules.budget->energy = total_energy;
  model.audit_rules.budget->losses.push_back(dissipation);
}

}  // namespace

options::OptionTable magnetic_options() {
  return {
      {.key = "physics.magnetic",
       .type = options::Type::block,
       .help = "Turns on magnetohydrodynamics. It adds the field 'magnetic', b, which is measured "
               "as an Alfven velocity, with its induction equation and the Lorentz force."},
      {.key = "physics.magnetic.diffusivity",
       .bounds = options::kNotNegative,
       .required = true,
       .help = "The magnetic diffusivity eta in the term eta laplacian(b), in length^2 / time."},
      {.key = "physics.magnetic.mean_field",
       .list = {2, 3},
       .help = "A uniform magnetic field B0, as an Alfven velocity. The total field is B0 + b, "
               "where b is the periodic field 'magnetic'. The default is zero."}};
}

void add_magnetic_field(options::Settings& settings, const Field& velocity, Model& model) {
  if (!settings.has("physics.magnetic")) return;
  (velocity.components == 3 ? add_magnetic_in<3> : add_magnetic_in<2>)(settings, velocity, model);
}

}  // namespace whorl::solvers
