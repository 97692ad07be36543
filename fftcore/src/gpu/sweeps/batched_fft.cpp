#include "fftcore/src/gpu/sweeps/batched_fft.hpp"

#include <algorithm>

namespace whorl::fft::gpu {

BatchedFft::BatchedFft(Direction direction, int most_fields, const BatchFor& batch_for,
                       Index element_bytes, const Stream& stream)
    : direction_(direction), stream_(stream) {
  for (int fields = 1; fields <= most_fields; ++fields) {
    const FftBatch batch = batch_for(fields);
    variants_.push_back({batch, batch.length * batch.lines * element_bytes, std::nullopt});
    if (batch.length > 1 && batch.lines > 0)
      variants_.back().plan.emplace(batch, element_bytes == 8, stream);
  }
}

void BatchedFft::operator()(int fields, void* in, void* out) const {
  if (fields == 0) return;
  const Variant& variant = variants_.at(fields - 1);
  if (variant.plan) return variant.plan->run(direction_, in, out);
  if (in != out) stream_.copy({in, variant.bytes}, {out, variant.bytes});
}

void BatchedFft::require_input_to_survive(const Rect& all, void* in, void* out) const {
  constexpr char kFiniteInBothPrecisions = 0x3c;
  const Index part = std::min<Index>(all.bytes(), 4 << 20);
  const std::vector<char> before(part, kFiniteInBothPrecisions);
  std::vector<char> after = before;
  char* const first = static_cast<char*>(all.first);
  for (Index at = 0; at < all.bytes(); at += part)
    stream_.copy_now(before.data(), first + at, std::min(part, all.bytes() - at));
  for (int fields = 1; fields <= std::ssize(variants_); ++fields) (*this)(fields, in, out);
  for (Index at = 0; at < all.bytes(); at += part) {
    stream_.copy_now(first + at, after.data(), std::min(part, all.bytes() - at));
    if (after != before)
      throw DeviceError(
          "this cuFFT overwrites the input of a transform, which Whorl needs to keep");
  }
  stream_.clear(first, all.bytes());
}

void FftCollection::allocate_work_area() {
  std::vector<const CufftPlan*> plans;
  for (const BatchedFft& transform : ffts_) {
    for (const BatchedFft::Variant& variant : transform.variants_) {
      if (variant.plan) plans.push_back(&*variant.plan);
    }
  }
  Index bytes = 0;
  for (const CufftPlan* plan : plans) bytes = std::max(bytes, plan->work_bytes());
  if (bytes == 0) return;
  work_area_ = Memory(bytes);
  for (const CufftPlan* plan : plans) plan->use_work_area(work_area_.as<void>());
}

}  // namespace whorl::fft::gpu
