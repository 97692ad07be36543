#include "fftcore/src/kernels/line_transform.hpp"

#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {
namespace {

template <Real T>
class LineCopier final : public LineTransform<T> {
 public:
  using LineTransform<T>::LineTransform;

  void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const override {
    copy(modes, points, queue);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& queue) const override {
    copy(points, modes, queue);
  }
  Index effort() const override { return this->length(); }

 private:
  void copy(PackTable<T> from, PackTable<T> to, PrefetchQueue& queue) const {
    vectorized([from, to, length = this->length(), &queue] {
      for (Index i = 0; i < length; ++i) {
        queue.fetch(1);
        to[i] = from[i];
      }
    });
  }
};

}  // namespace

template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_line_transform(LineSpec spec, Backend backend) {
  if (backend == Backend::fftw) return make_fftw_line<T>(spec.length);
  return is_smooth(spec.length) ? make_native_line<T>(spec) : make_convolved_line<T>(spec);
}

template <Real T>
std::unique_ptr<LineTransform<T>> make_line_copier(Index length) {
  return std::make_unique<LineCopier<T>>(length);
}

template std::unique_ptr<LineTransform<float>> make_line_copier(Index);
template std::unique_ptr<LineTransform<double>> make_line_copier(Index);
template std::unique_ptr<SegmentedTransform<float>> make_line_transform(LineSpec, Backend);
template std::unique_ptr<SegmentedTransform<double>> make_line_transform(LineSpec, Backend);

}  // namespace whorl::fft
