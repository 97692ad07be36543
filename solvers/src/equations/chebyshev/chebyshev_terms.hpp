// The terms of a flow and its scalars that are treated explicitly on a Chebyshev axis.
#pragma once

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

struct ChannelFlow {
  Field velocity;
  double viscosity;
  Vector<double> rotation;
  Vector<double> force;  ///< uniform
};

struct ChannelScalar {
  Field field;
  double diffusivity;
  Vector<double> buoyancy;
  Vector<double> mean_gradient;
};

/// Adds the advection, the Coriolis force, the uniform force, the CFL condition and the pressure.
void add_channel_terms(const ChannelFlow& flow, Model& model);

/// Adds the advection of a scalar and of its mean gradient, and its buoyancy.
void add_scalar_transport(const ChannelFlow& flow, const ChannelScalar& scalar, Model& model);

}  // namespace whorl::solvers
