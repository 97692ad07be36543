// The state that a rank's two GPU sweeps share: CUDA streams, tables of lines, and the buffers that
// hold the half-transformed fields between the sweeps.
#pragma once

#include <optional>
#include <vector>

#include "fftcore/src/gpu/exchange/staged_exchange.hpp"
#include "fftcore/src/gpu/runtime/matrix.hpp"
#include "fftcore/src/gpu/sweeps/axis_ffts.hpp"
#include "fftcore/src/gpu/sweeps/device_pipeline.hpp"
#include "fftcore/src/gpu/sweeps/profile.hpp"
#include "fftcore/src/plan/device_sizes.hpp"

namespace whorl::fft::gpu {

/// Maps stored x and y indices to the number of their line, or to -1 if they have none.
struct LineIndex {
  const int* numbers;
  Range x;
  Range y;

  WHORL_KERNEL int at(Index x_index, Index y_index) const {
    return numbers[(x_index - x.begin) * (y.end - y.begin) + y_index - y.begin];
  }
};

/// A LineIndex with its storage. It numbers the lines of some ranks, one rank after another.
struct LineTable {
  LineTable(const Tiling& tiling, const std::vector<int>& ranks, const Stream& stream);

  LineIndex on_host() const { return {numbers.data(), x, y}; }
  LineIndex on_device() const { return {copy.as<int>(), x, y}; }

  Range x;
  Range y;
  std::vector<int> numbers;
  std::vector<Index> firsts;  ///< each rank's first line number, followed by the total
  Memory copy;
};

template <Real T>
struct SweepContext {
  /// Not collective. The communicators span this rank's process column and process row.
  SweepContext(const Plan& its_plan, int its_rank, const Communicator& its_process_column,
               const Communicator& its_process_row);

  /// The half-transformed fields as the column sweep sees them: [point of the column axis][this
  /// rank's line]. On the device, each tile of lines is one group, laid out for cuFFT.
  MatrixView<T> by_line() const;
  /// The same fields as the plane sweep sees them: [this rank's plane][line of its process column].
  /// If that process column has one rank, both views are of the same buffer.
  MatrixView<T> by_plane() const {
    return sizes.shares_lines ? plane_buffer.matrix(sizes.group_lines) : by_line();
  }
  MatrixView<T> slot(Index tile, Index pitch) const { return slots[tile % 2].matrix(pitch); }
  StagedExchange<T>* exchange() { return transpose ? &*transpose : nullptr; }

  /// Queues a copy of the first rows and columns of a streamed buffer to a slot. The compute stream
  /// then waits for it, and for any earlier uploads.
  void upload(const MatrixView<T>& from, const MatrixView<T>& to, int fields, Index rows,
              Index columns);
  /// Makes uploads wait for the compute stream, whose kernels may have changed a streamed store in
  /// place. Call it before a sweep's first upload.
  void begin_uploads();

  const Plan& plan;
  const Tiling& tiling;
  const int rank;
  const Communicator& process_column;
  const Communicator& process_row;
  const std::vector<int> process_column_ranks;
  const DeviceSizes sizes;

  Streams streams;
  Profile profile;
  FftCollection ffts;
  FieldParities parities;
  AxisFfts<T> axis_ffts;
  LineTable own_lines;
  LineTable group_lines;
  std::vector<Line> lines;
  Memory lines_on_device;

  ComplexBuffer<T> line_buffer;
  ComplexBuffer<T> plane_buffer;
  std::array<ComplexBuffer<T>, 2> slots;
  ComplexBuffer<T> staging;  ///< for copies to and from pageable host memory
  std::optional<StagedExchange<T>> transpose;
  Event uploaded;
  Event before_uploads;
};

}  // namespace whorl::fft::gpu
