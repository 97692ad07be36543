// One thread's part in the plane sweep.
#pragma once

#include <memory>

#include "line_transform.hpp"
#include "transpose.hpp"

namespace whorl::fft {

template <Real T>
struct PlaneJob {
  Traffic traffic;
  const typename Pipeline<T>::PointFunction& function;
};

template <Real T>
class PlaneWorker {
 public:
  virtual ~PlaneWorker() = default;

  /// Works through this thread's share of `planes`, a range of the column axis.
  virtual void run(const PlaneJob<T>& job, Range planes, int threads) = 0;
};

/// In 3D a plane goes through y and x while it is in cache. Below 3D a plane is a single row, y is
/// the column axis, and `along_y` is not used.
template <Real T>
std::unique_ptr<PlaneWorker<T>> make_plane_worker(const Slabs& slabs,
                                                  const LineTransform<T>& along_x,
                                                  const LineTransform<T>& along_y,
                                                  const Transpose<T>& transpose, Traffic capacity,
                                                  int thread);

template <Real T>
Index plane_worker_packs(const Slabs& slabs, Traffic capacity);

}  // namespace whorl::fft
