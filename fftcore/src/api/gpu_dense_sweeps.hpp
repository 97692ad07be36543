// DenseSweeps for the GPU back end. The user's arrays are in host memory.
#pragma once

#include "fftcore/src/api/dense_sweeps.hpp"
#include "fftcore/src/gpu/sweeps/device_pipeline.hpp"

namespace whorl::fft::detail {

template <class T>
class GpuDenseSweeps final : public DenseSweeps<T> {
 public:
  GpuDenseSweeps(const Communicator& communicator, const Plan& plan, Order order, Index batch,
                 const FieldParities& parities);

  void load_points(T* points, int fields) override;
  void store_points(T* points, int fields) override;
  /// Transforms the lines one at a time.
  void transform_lines(T* points, T* modes, bool forward) override;

 private:
  using Mode = std::complex<T>;

  void store_held_modes(T* modes, int fields) override;
  void load_held_modes(T* modes, int fields) override;
  const Communicator& communicator() const override { return pipeline_.communicator(); }
  void sweep_planes(FieldCounts field_counts, const PointFunction<T>& function) override;

  /// The number of scalars in one field of this rank's points.
  Index point_scalars() const;
  T* in_array(T* points, int field, const gpu::PlaneTile<T>& tile) const;
  Mode* in_array(T* modes, int field, const gpu::LineTile<T>& tile);

  gpu::DevicePipeline<T> pipeline_;
  Index batch_;
};

}  // namespace whorl::fft::detail
