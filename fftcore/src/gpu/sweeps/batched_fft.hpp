// Batches of 1D cuFFT transforms that share one stream and one work area.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "fftcore/src/gpu/runtime/driver.hpp"

namespace whorl::fft::gpu {

/// Transforms all fields of a tile along one axis in one direction, with one call of cuFFT. It has
/// a plan for each number of fields.
class BatchedFft {
 public:
  /// Describes the batch for a number of fields. Lines of length one must be contiguous.
  using BatchFor = std::function<FftBatch(Index fields)>;

  BatchedFft(Direction direction, int most_fields, const BatchFor& batch_for, Index element_bytes,
             const Stream& stream);

  /// Behaves as CufftPlan::run(). Memory between the strided elements of the output may be
  /// overwritten.
  void operator()(int fields, void* in, void* out) const;

  Direction direction() const { return direction_; }
  const FftBatch& batch(int fields) const { return variants_.at(fields - 1).batch; }

  /// Runs every plan and throws DeviceError if the input changes, since NVIDIA does not explicitly
  /// promise to preserve it. `all` is the array that contains `in`, and is left zeroed.
  void require_input_to_survive(const Rect& all, void* in, void* out) const;

 private:
  friend class FftCollection;

  struct Variant {
    FftBatch batch;
    Index bytes;
    std::optional<CufftPlan> plan;  ///< empty if the transform is only a copy
  };

  Direction direction_;
  const Stream& stream_;
  std::vector<Variant> variants_;  ///< entry i is for i + 1 fields
};

/// Owns all transforms of a pipeline, and their common work area.
class FftCollection {
 public:
  FftCollection(const Stream& stream, Index element_bytes)
      : stream_(stream), element_bytes_(element_bytes) {}

  const BatchedFft& add(Direction direction, int most_fields,
                        const BatchedFft::BatchFor& batch_for) {
    return ffts_.emplace_back(direction, most_fields, batch_for, element_bytes_, stream_);
  }

  /// Call this once, after the last add().
  void allocate_work_area();

 private:
  const Stream& stream_;
  Index element_bytes_;
  Memory work_area_;
  std::deque<BatchedFft> ffts_;
};

}  // namespace whorl::fft::gpu
