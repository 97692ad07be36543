// The folded plane sweep of a periodic line, on one rank or on all of them. Both do the same
// arithmetic.
#pragma once

#include <optional>
#include <vector>

#include "fftcore/src/cpu/fold_transformer.hpp"
#include "fftcore/src/cpu/line_modes.hpp"
#include "fftcore/src/cpu/plane_buffer.hpp"
#include "fftcore/src/cpu/row_worker.hpp"

namespace whorl::fft {

/// For the rank that owns all modes. Its threads share one plane.
template <Real T>
class LocalLine {
 public:
  /// The modes and the parities must outlive this.
  LocalLine(const Plan& plan, const LineModes<T>& modes, const FieldParities& parities);

  /// Takes the modes to the points, and the outputs back. It is not collective.
  void run(FieldCounts field_counts, const PointFunction<T>& function, TileScheduler& scheduler);

 private:
  FieldTable<T> modes_of(Index column, Side reader) const;

  const LineModes<T>& modes_;
  PlaneBuffer<T> plane_;
  FoldTransformer<T> transformer_;
  PackPointers<T> first_column_;  ///< in the first field that the column sweep reads
  std::vector<PrefetchQueue> queues_;
};

/// If Decomposition::distributes_line(), each rank has some blocks, some columns and some rows of
/// the fold. A transpose leads from each of these to the next.
template <Real T>
class DistributedLine {
 public:
  /// Not collective. All arguments but the plan must outlive this.
  DistributedLine(const Plan& plan, LineModes<T>& modes, const FieldParities& parities,
                  TransposeComm& to_columns, TransposeComm& to_rows, MpiProgress& progress);

  /// Collective. Takes the modes to the points, and the outputs back.
  void run(FieldCounts field_counts, const PointFunction<T>& function, TileScheduler& scheduler);

 private:
  struct Worker {
    LineAccessor<T> modes;
    LineAccessor<T> column;
    RowWorker<T> rows;
  };

  LineModes<T>& modes_;
  Transpose<T> to_columns_;
  Transpose<T> to_rows_;
  FoldTransformer<T> transformer_;
  std::vector<Worker> workers_;
};

}  // namespace whorl::fft
