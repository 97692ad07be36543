// The wavevector of every mode that a rank holds.
#pragma once

#include <array>
#include <vector>

#include "solvers/model.hpp"

namespace whorl::solvers {

template <Real T>
class Wavenumbers {
 public:
  Wavenumbers(const Domain& domain, const fft::Decomposition& decomposition, int rank)
      : decomposition_(decomposition), rank_(rank) {
    const fft::Grid& grid = domain.grid;
    for (int axis = 0; axis < 3; ++axis) {
      for (Index i = 0; i < grid.modes(axis); ++i) {
        k_[axis].push_back(static_cast<T>(domain.wavenumber(axis, grid.mode_number(axis, i))));
        if (axis == 0) multiplicity_.push_back(grid.self_conjugate(i) ? 1 : 2);
      }
    }
    k_[0].resize(decomposition.blocks() * kLanes<T>);
    multiplicity_.resize(k_[0].size());
  }

  /// Calls `visit(stretch, first_pack)` along a column, in stretches that fit the level 1 cache.
  template <class Visit>
  void along(Index column, const Visit& visit) const {
    const fft::Box box = decomposition_.column_box(rank_, column);
    const Index ky_step = decomposition_.grid().column_axis() == 1 ? 1 : 0;
    const Index kz_step = 1 - ky_step;
    for (Index first = 0; first < decomposition_.column_length(); first += kStretch) {
      visit(Stretch<T>{.packs = std::min(kStretch, decomposition_.column_length() - first),
                       .kx = &k_[0][box[0].begin],
                       .ky = &k_[1][box[1].begin + first * ky_step],
                       .kz = &k_[2][first * kz_step],
                       .ky_step = ky_step,
                       .kz_step = kz_step},
            first);
    }
  }

  /// For each lane of a column, how many modes of the full spectrum it stands for: 2, 1 or 0.
  const double* multiplicity(Index column) const {
    return &multiplicity_[decomposition_.column_box(rank_, column)[0].begin];
  }

  static constexpr Index kStretch = 16;

 private:
  fft::Decomposition decomposition_;
  int rank_;
  std::array<std::vector<T>, 3> k_;
  std::vector<double> multiplicity_;
};

}  // namespace whorl::solvers
