// `physics.solid`: a body in a flow, represented by volume penalisation. Within the body a field q
// relaxes quickly to the body's own value:
//
//     dq/dt += rate profile(mask) (target - q)
//
// If q diffuses, it reaches into the body by the damping length sqrt(diffusivity / rate), which is
// an error of first order. A mask whose edge has just the right width cancels that error (Hester,
// Vasil and Burns 2021). Nothing here is collective.
#pragma once

#include <optional>
#include <string>

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// rate profile(mask) = linear mask + quadratic mask^2 + cubic mask^3
struct PenaltyProfile {
  double linear = 0;
  double quadratic = 0;
  double cubic = 0;
};

/// The rate of a penalty, which is one over the penalty time. It follows the speed of the flow, so
/// that the body also holds where the viscosity is small. A kernel may hold one.
struct PenaltyRate {
  double at(const Means& means) const;
  /// The profile that leaves the wall in its place at that rate.
  PenaltyProfile profile(const Means& means) const;

  double matched;  ///< the rate whose damping length suits the mask as it is
  double lowest;
  double highest;
  double per_speed;
  MeanId energy;
  MeanId solid_speed_squared;
};

/// What a penalty relaxes its field to.
struct PenaltyTarget {
  /// Sets an output for each component, which is zero in the fluid. It is unset if the target is
  /// zero everywhere.
  std::optional<PointLoop> loop{};
};

struct Solid {
  /// The rate for a field with this diffusivity or viscosity. It also limits the model's steps.
  /// Throws DeckError if `time.dt` is too long for it.
  PenaltyRate add_rate(double diffusivity, std::optional<double> penalty_time,
                       const options::Settings& settings, Model& model) const;

  int mask;                      ///< its index among the media
  std::array<double, 3> widths;  ///< of the mask's edge; see solid_mask()
  double cell;                   ///< the widest spacing of the axes along which the solid varies
  double damping_length;         ///< the one that suits the mask
  /// The mean square of the solid's velocity over its volume. It is zero until an average sets it.
  MeanId speed_squared;
};

options::OptionTable solid_options();

/// Adds the mask as a medium, and as the observable `solid`, if the deck has `physics.solid`. The
/// model must have its FlowMeans. Throws DeckError.
std::optional<Solid> read_solid(options::Settings& settings, Model& model);

/// Compiles the formula in x, y, z and t that `key` gives for a field. Throws DeckError.
PenaltyTarget read_target(const options::Settings& settings, const std::string& key,
                          const Field& field, const Solid& solid, Model& model);

/// Keeps the steps stable under an explicit term that damps at up to this constant rate. Throws
/// DeckError if `time.dt` is too long, with `remedy` at the end of the message.
void limit_steps_to_rate(double rate, const std::string& remedy, const options::Settings& settings,
                         Model& model);

}  // namespace whorl::solvers
