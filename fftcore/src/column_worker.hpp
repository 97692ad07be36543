// One thread's part in the column sweep.
#pragma once

#include "fftcore/buffer.hpp"
#include "line_transform.hpp"
#include "transpose.hpp"

namespace whorl::fft {

template <Real T>
struct ColumnJob {
  Traffic traffic;
  const typename Pipeline<T>::ColumnFunction& function;
  std::span<const ModeArray<T>* const> prefetch;
};

template <Real T>
class ColumnWorker {
 public:
  ColumnWorker(const Slabs& slabs, const LineTransform<T>& along_column,
               const Transpose<T>& transpose, Traffic capacity, int thread);

  static Index scratch_packs(const Slabs& slabs, Traffic capacity);

  /// Works through this thread's share of the columns of a chunk.
  void run(const ColumnJob<T>& job, Range chunk, int threads);

 private:
  struct Column {
    Index index;  ///< on the column side of the transpose
    Index batch;
    Index number;  ///< among this rank's columns
  };

  void prefetch(const ColumnJob<T>& job, const Column& column, const Column& next);
  void transform(const ColumnJob<T>& job, const Column& column);

  const LineTransform<T>& along_column_;
  const Transpose<T>& transpose_;
  int thread_;
  Buffer<T> scratch_;
  ColumnView<T> arriving_;  ///< each field ends with a pack that takes the pruned modes
  ColumnView<T> leaving_;   ///< each field ends with a pack of zeros that stands for them
  Pack<T>* work_;
  PackPointers<T> arriving_modes_, leaving_modes_;
  PackPointers<T> cells_;
  PrefetchQueue queue_;
};

}  // namespace whorl::fft
