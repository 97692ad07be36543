// The fused operation: modes -> points -> a pointwise function -> modes, in two sweeps, with no
// whole physical array at any time.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "fftcore/communicator.hpp"
#include "fftcore/geometry.hpp"
#include "fftcore/mode_array.hpp"
#include "fftcore/pack.hpp"

namespace whorl::fft {

enum class Backend {
  native,  ///< Whorl's kernels for lengths 2^a 3^b 5^c, FFTW for the rest
  fftw,    ///< FFTW for every length
};

/// Whether the native kernels handle this length.
bool has_native_kernel(Index length);

/// How many fields travel each way.
struct Traffic {
  int to_points = 0;
  int to_modes = 0;
};

/// Must be the same on every rank.
struct PipelineOptions {
  Traffic capacity{};  ///< the most that any sweep will carry
  Backend backend = Backend::native;
  int threads = 1;
  int chunks = 0;                         ///< pieces that a transpose is sent in; 0 picks by size
  Index message_limit = Index{1} << 30U;  ///< bytes; longer messages are split
};

/// One column in the column sweep. Lanes beyond the box arrive as zeros and are ignored on leaving.
template <Real T>
struct ColumnTile {
  Index column;  ///< this rank's number for it, as in ModeArray::column()
  int thread;
  ColumnView<T> arriving;  ///< the modes of what the last plane sweep produced
  ColumnView<T> leaving;   ///< to fill: the modes of what the next plane sweep will see
};

/// Some whole x rows in the plane sweep, in the order that the transforms leave them in.
///
/// Value i of a field lies at x index `x[i / kRows]` and y index `y[i % kRows]`. A short tile
/// repeats its last row, so a pointwise function can treat all values alike.
template <Real T>
struct PointTile {
  static constexpr int kRows = 2 * kLanes<T>;

  int thread;
  const T* inputs;
  T* outputs;
  Index stride;  ///< values from one field to the next
  std::span<const Index> x;
  std::span<const Index> y;  ///< the rows that are not repeats
  Index z;

  Index size() const { return std::ssize(x) * kRows; }

  /// Calls `visit(i, {x, y, z})` once for each distinct point.
  template <class Visit>
  void for_each_point(const Visit& visit) const {
    for (Index slot = 0; slot < std::ssize(x); ++slot) {
      for (Index row = 0; row < std::ssize(y); ++row) {
        visit(slot * kRows + row, std::array{x[slot], y[row], z});
      }
    }
  }
};

/// Alternate sweep_columns() and sweep_planes(); between them the fields rest, half transformed,
/// inside the pipeline. Functions are called from several threads at once, for different tiles.
///
/// Normalisation: a field is the plain sum of its modes times exp(i k.x), and the way back divides
/// by the number of points. Results depend on neither the rank count nor the thread count.
///
/// If a function throws, the sweep still completes its messages and then rethrows on that rank.
template <Real T>
class Pipeline {
 public:
  using ColumnFunction = std::function<void(const ColumnTile<T>&)>;
  using PointFunction = std::function<void(const PointTile<T>&)>;

  /// Collective. Throws CollectiveError when any rank runs out of memory.
  Pipeline(const Communicator& communicator, const Grid& grid, const PipelineOptions& options);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// Collective.
  ~Pipeline();

  /// What one rank's pipeline would allocate.
  static double bytes(const Slabs& slabs, int rank, const PipelineOptions& options);
  /// The number of chunks that these options come to.
  static int chunks(const Slabs& slabs, const PipelineOptions& options);

  const Slabs& slabs() const;

  /// Collective. For each column: finishes the way to modes for `traffic.to_modes` fields, calls
  /// `function`, and starts `traffic.to_points` fields on the way to points. With no traffic it is
  /// a plain threaded loop, and leaves the resting fields alone. The arrays in `prefetch` are those
  /// that the function uses; a column of each is fetched while the transforms before it run.
  void sweep_columns(Traffic traffic, const ColumnFunction& function,
                     std::span<const ModeArray<T>* const> prefetch = {});

  /// Collective. Takes `traffic.to_points` fields to points, calls `function`, and starts its
  /// `traffic.to_modes` outputs on the way to modes. The inputs are overwritten.
  void sweep_planes(Traffic traffic, const PointFunction& function);

  /// Not collective. Shows `function` this rank's points within `planes`, a range of the column
  /// axis, and leaves the resting fields as they are.
  void visit_points(int fields, Range planes, const PointFunction& function);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace whorl::fft
