// What an equation file provides, and what it may lean on.
#pragma once

#include "options/option.hpp"
#include "options/settings.hpp"
#include "solvers/model.hpp"

namespace whorl::solvers {

struct Equations {
  std::string name;
  options::OptionTable options;
  void (*build)(const options::Settings&, Model&);
};

Equations navier_stokes();
Equations diffusion();

/// The linear coefficient of `coefficient * laplacian`.
struct Laplacian {
  double coefficient;

  template <class T>
  WHORL_KERNEL T operator()(Wavevector<T> k) const {
    return -static_cast<T>(coefficient) * k.squared();
  }
};

/// Starts a field from the formulas under its name in `initial`, one for each component.
void start_from_formulas(const options::Settings& settings, const Field& field, Model& model);

}  // namespace whorl::solvers
