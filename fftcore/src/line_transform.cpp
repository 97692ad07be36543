#include "line_transform.hpp"

#include "fftcore/simd.hpp"

namespace whorl::fft {
namespace {

template <Real T>
class LineMover final : public LineTransform<T> {
 public:
  using LineTransform<T>::LineTransform;

  void to_points(PackTable<T> modes, PackTable<T> points, Pack<T>* /*work*/,
                 PrefetchQueue& queue) const override {
    copy(modes, points, queue);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, Pack<T>* /*work*/,
                PrefetchQueue& queue) const override {
    copy(points, modes, queue);
  }
  Index prefetch_points() const override { return this->length(); }

 private:
  void copy(PackTable<T> from, PackTable<T> to, PrefetchQueue& queue) const {
    vectorized([from, to, length = this->length(), &queue] {
      PrefetchQueue::Cursor prefetch = queue.cursor();
      for (Index i = 0; i < length; ++i) {
        prefetch.fetch();
        to[i] = from[i];
      }
      queue.cursor() = prefetch;
    });
  }
};

}  // namespace

bool has_native_kernel(Index length) {
  for (const Index prime : {2, 3, 5}) {
    while (length > 1 && length % prime == 0) length /= prime;
  }
  return length == 1;
}

template <Real T>
std::unique_ptr<LineTransform<T>> make_line_transform(Index length, Backend backend) {
  if (backend != Backend::fftw && has_native_kernel(length)) return make_native_line<T>(length);
  return make_fftw_line<T>(length);
}

template <Real T>
std::unique_ptr<LineTransform<T>> make_line_mover(Index length) {
  return std::make_unique<LineMover<T>>(length);
}

template std::unique_ptr<LineTransform<float>> make_line_mover(Index);
template std::unique_ptr<LineTransform<double>> make_line_mover(Index);
template std::unique_ptr<LineTransform<float>> make_line_transform(Index, Backend);
template std::unique_ptr<LineTransform<double>> make_line_transform(Index, Backend);

}  // namespace whorl::fft
