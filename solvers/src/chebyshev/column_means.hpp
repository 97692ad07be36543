// Means across a Chebyshev axis, for the expressions of a deck. They are exact for the series.
#pragma once

#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {

/// Replaces the series in each lane by the constant that is its mean.
template <Real T>
void replace_by_means(fft::Pack<T>* series, fft::Index modes);

/// The loop adds to its second sum the volume mean of one field, or the covariance of two.
SumLoop mean_or_covariance_loop(const ChebyshevAxis& across, int fields);

}  // namespace whorl::solvers
