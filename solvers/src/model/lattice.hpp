// Shells of wavenumbers, and the modes in them.
#pragma once

#include <cmath>
#include <vector>

#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// Returns the shell of a mode. Shell n is centred on |k| = n * width.
WHORL_KERNEL std::size_t shell_of(double k_squared, double width) {
  return static_cast<std::size_t>(std::round(std::sqrt(k_squared) / width));
}

/// How many modes of a complete basis a stored mode stands for: two if it has a conjugate that is
/// not stored, and otherwise one.
inline double modes_behind(const fft::Grid& grid, const ModeNumber& mode) {
  return !grid.has_real_modes() && mode[grid.half_axis()] != 0 ? 2 : 1;
}

/// The part of a random mode's mean square that the walls leave it, from zero to one. A sine has no
/// mode zero, and so a field of several components may lose some. It must then be solenoidal.
double share_between_walls(const Domain& domain, const Field& field, const ModeNumber& mode);

/// Returns the number of modes in each of the first `shells` shells, conjugates included, whether
/// or not the grid keeps them. Those count for which the field has a share_between_walls(). For
/// very large shells, where counting would be slow, the number is estimated from their volume.
std::vector<double> modes_in_shells(const Domain& domain, const Field& field, std::size_t shells);

/// Returns an upper bound on the number of shells in a spectrum. Callers limit it to kMostShells.
double count_shells(const Domain& domain);
inline constexpr double kMostShells = 1 << 16;

}  // namespace whorl::solvers
