// Independent Gaussian numbers for every mode, which are a pure function of a key and the mode's
// numbers. They are therefore the same on any ranks and after a restart.
#pragma once

#include <cstdint>

#include "fftcore/src/execution/wavenumbers.hpp"
#include "solvers/src/loops/execution.hpp"

namespace whorl::solvers {

/// Sets the retained modes of the view's first field to those of a real field of this parity, each
/// with a mean square of one before any factor that its storage has. It leaves the modes that the
/// parity does not use as they are. The grid must keep no Nyquist mode.
template <Real T>
void draw_white_noise(const exec::Wavenumbers<T>& wavenumbers, const ModeBlock<T>& block,
                      const fft::Grid& grid, fft::Parity parity, std::uint64_t key,
                      ColumnView<T> view);

/// Returns a key that is independent for each `counter`.
std::uint64_t derive_noise_key(std::uint64_t key, std::int64_t counter);

}  // namespace whorl::solvers
