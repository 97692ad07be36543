// Turns one component of a file into the values that are transformed: between walls, those at the
// centres of cells, minus the field's lift.
//
// If the file's points include both walls, each cell gets the mean of its two ends. That multiplies
// a mode of wavenumber k by cos(k h / 2), for cells of length h, which is divided out after the
// transform. The result is the series of sines or cosines that passes through the file's points.
//
// On a Chebyshev axis all of that holds in the angle. Points that are not equally spaced in it are
// interpolated with cubic polynomials.
#pragma once

#include "io/src/checkpoint/resample.hpp"
#include "io/src/input/component_reader.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::app {

/// Along a periodic axis, the cells are the file's own points. Nothing here is collective.
class CellValues {
 public:
  /// The reader must have been placed, and must outlive this. `field` is that one component.
  CellValues(const io::ComponentReader& reader, const solvers::Field& field,
             const io::FieldRequest& request);

  const io::ComponentReader& reader() const { return reader_; }
  /// The number of cells along each axis.
  const std::array<fft::Index, 3>& counts() const { return counts_; }
  /// The file's points that a box of cells needs.
  io::Box points_for(io::Box cells) const;
  /// `values` is a dense [z][y][x] array over `held`, which must contain the points for the cell.
  double at(const std::array<fft::Index, 3>& cell, const io::Box& held,
            std::span<const double> values) const;
  /// Corrects the modes of the cells for the means that were taken.
  io::ModeSource without_averaging(io::ModeSource modes) const;

 private:
  /// 1 if the file's points include the walls of this axis, and otherwise 0.
  fft::Index extra_points(int axis) const {
    return reader_.placements().at(axis).includes_walls ? 1 : 0;
  }

  /// The file's points, from `first` on, and their weights, that give one cell its value.
  struct Stencil {
    fft::Index first;
    std::vector<double> weights;
  };

  void prepare_interpolation(const io::FieldRequest& request);

  const io::ComponentReader& reader_;
  fft::Parity parity_;
  solvers::Lift lift_;
  bool has_walls_;
  std::array<fft::Index, 3> counts_{};
  std::array<double, 3> spacing_{};
  std::array<bool, 3> is_uniform_{};  ///< whether one value stands for all cells between the walls
  int last_axis_;
  std::vector<Stencil> stencils_;  ///< for each cell of the last axis, if that is interpolated
};

}  // namespace whorl::app
