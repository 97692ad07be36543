// The modes that a random force acts on, and its strength there.
#pragma once

#include <cmath>
#include <vector>

#include "solvers/src/model/lattice.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// It is empty unless the model has a random force.
struct RandomBand {
  explicit RandomBand(const Model& model) {
    if (!model.equations.forcing || !model.equations.forcing->is_random()) return;
    double count = 0;
    model.equations.forcing->band.for_each_mode(model.domain, [&](const ModeNumber& number) {
      modes.push_back(number);
      count += modes_behind(model.domain.grid, number) *
               share_between_walls(model.domain, model.equations.forcing->field, number);
      return true;
    });
    // The force's mean square is power / correlation_time, in equal shares.
    amplitude = std::sqrt(model.equations.forcing->power /
                          model.equations.forcing->correlation_time / count);
  }

  std::vector<ModeNumber> modes;  ///< the stored modes of all ranks, without their conjugates
  double amplitude = 0;           ///< the root mean square of the force on each mode
};

}  // namespace whorl::solvers
