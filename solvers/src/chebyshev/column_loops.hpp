// Loops over the mode blocks of a grid with a Chebyshev axis, each of which is a whole column.
//
// An ordinary kernel may run on those blocks too, if it does not differentiate. Along the Chebyshev
// axis it sees the wavenumber pi m / length, which says how high the degree m is and no more. On a
// line that comes as k.y.
#pragma once

#include <memory>

#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {

/// Takes a loop whose kernel is linear in k and sets its outputs, such as a gradient or a curl.
/// Returns one that differentiates the Chebyshev series where that kernel multiplies by i k.
ModeLoop with_chebyshev_derivative(const ChebyshevAxis& across, const ModeLoop& loop, int inputs,
                                   int outputs);

/// Adds a factor times a field to another, without the volume mean of the first.
template <Real T>
void add_without_mean(const ModeBlock<T>& block, double factor, const fft::Pack<T>* from,
                      fft::Pack<T>* to);

/// Replaces the coefficient at k = 0 and m = 0 of each field by the field's volume mean.
template <Real T>
void move_means_to_first_mode(const ModeBlock<T>& block, int fields, ColumnView<T> modes);

/// The loop adds viscosity times the Laplacian of a velocity to its output.
ModeLoop viscous_force_loop(const ChebyshevAxis& across, double viscosity);

/// The loop finds the pressure that keeps a force from causing any divergence, or any flow through
/// the walls. Its volume mean is zero.
ModeLoop pressure_loop(const ChebyshevAxis& across);

/// The loop has one sum, which is the volume mean of the squares of so many fields.
SumLoop mean_square_loop(const ChebyshevAxis& across, int fields);

/// The loop sums the squares of the modes that vary along the walls. Its first sum is over so many
/// fields, and its second over as many from the field `second` on.
SumLoop perturbation_squares_loop(int fields, int second);

}  // namespace whorl::solvers
