#include "solvers/src/propagators/integrating_factor.hpp"

#include <numbers>

namespace whorl::solvers {
namespace {

template <Real T>
struct ApplyFactor {
  IntegratingFactor<T> factors;
  ColumnView<T> modes;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, At at) const {
    at.in(modes).set(0, factors[at] * at.in(modes)[0]);
  }
};

/// The dither has a triangular distribution over a few units in the last place of a float. It is
/// the difference of two low-discrepancy sequences, so its sum over consecutive steps stays near
/// zero.
double dither_at(Index step) {
  const auto fraction = [step](double irrational) {
    const double multiple = static_cast<double>(step) * irrational;
    return multiple - std::floor(multiple);
  };
  return 0x1p-20 * (fraction(std::numbers::phi) - fraction(std::numbers::sqrt2));
}

}  // namespace

template <Real T>
T* tabulate_exponents(const Model& model, const ModeBlock<T>& block, const Field& field,
                      double time) {
  T* const table = exec::cleared_table(block);
  for (const OnField<LinearLoop>& linear : model.equations.linear_operators) {
    if (time != 0 && linear.field.first == field.first)
      linear.loop.in<T>()(block.of(field.parity()), static_cast<T>(time), table);
  }
  return table;
}

template <Real T>
IntegratingFactor<T> IntegratingFactor<T>::of(const Model& model, const ModeBlock<T>& block,
                                              const Field& field, double time, Index step) {
  const T* const exponents = tabulate_exponents(model, block, field, time);
  return {exec::Exponentials<T>::of(block, exponents, time == 0), untabulated(step).dither};
}

template <Real T>
IntegratingFactor<T> IntegratingFactor<T>::untabulated(Index step) {
  return {{}, sizeof(T) == sizeof(float) ? static_cast<T>(dither_at(step)) : 0};
}

template <Real T>
void apply_integrating_factor(const Model& model, const ModeBlock<T>& block, double time,
                              Index step, ColumnView<T> modes) {
  for (const Field& field : model.equations.fields) {
    const auto factors = IntegratingFactor<T>::of(model, block, field, time, step);
    for (int c = field.first; c < field.first + field.components; ++c)
      for_each_mode(block, ApplyFactor<T>{factors, modes.from_field(c)});
  }
}

template float* tabulate_exponents(const Model&, const ModeBlock<float>&, const Field&, double);
template double* tabulate_exponents(const Model&, const ModeBlock<double>&, const Field&, double);
template struct IntegratingFactor<float>;
template struct IntegratingFactor<double>;
template void apply_integrating_factor(const Model&, const ModeBlock<float>&, double, Index,
                                       ColumnView<float>);
template void apply_integrating_factor(const Model&, const ModeBlock<double>&, double, Index,
                                       ColumnView<double>);

}  // namespace whorl::solvers
