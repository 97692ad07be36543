// Transforms a field from the grid of an input file, which may differ from the run's, to modes.
#pragma once

#include "app/input/cell_values.hpp"
#include "fftcore/src/api/pipeline.hpp"

namespace whorl::app {

/// Returns a grid of these points and the target's bases. It is truncated if it then still has all
/// the modes that `target` retains for this parity. A Chebyshev axis becomes one of cosines, which
/// has the same transform and allows any number of points.
fft::Grid smallest_grid(const std::array<fft::Index, 3>& points, const fft::Grid& target,
                        fft::Parity parity);

/// Holds one component, distributed over the ranks. All functions are collective. Call one
/// sweep_planes(), and then finish().
class InputTransform {
 public:
  class TooLarge : public fft::CollectiveError {
   public:
    using CollectiveError::CollectiveError;
  };

  /// The modes will have `parity`. `holds_points` says that the file has no rows along x, so that
  /// each rank must hold its points too. Throws TooLarge, with `purpose` in its message, if it does
  /// not fit in memory.
  InputTransform(const fft::Grid& grid, fft::Parity parity, bool holds_points,
                 const fft::Communicator& world, const std::string& purpose);

  /// Reads the points and does the plane sweep. Returns whether all values are finite. Throws
  /// CollectiveError if they cannot be read.
  bool sweep_planes(const CellValues& cells);
  /// Does the plane sweep on the sum of other modes and a polynomial, in a box with these sides.
  void sweep_planes(const io::ModeSource& source, fft::Parity its_parity,
                    const solvers::Lift& polynomial, const std::array<double, 3>& length);
  /// Does the column sweep. The result is valid while this object lives.
  io::ModeSource finish();

 private:
  fft::FieldCounts plane_counts(int inputs) const { return {inputs, 1, true, {&parity_, 1}}; }

  fft::Parity parity_;
  fft::Communicator world_;
  fft::Plan plan_;
  fft::Pipeline<double> pipeline_;
  fft::ModeArray<double> modes_;
};

}  // namespace whorl::app
