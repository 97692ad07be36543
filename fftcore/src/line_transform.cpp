#include "line_transform.hpp"

namespace whorl::fft {

bool has_native_kernel(Index length) {
  for (const Index prime : {2, 3, 5}) {
    while (length > 1 && length % prime == 0) length /= prime;
  }
  return length == 1;
}

template <Real T>
std::unique_ptr<LineTransform<T>> make_line_transform(Index length, Backend backend) {
  if (backend == Backend::native && has_native_kernel(length)) return make_native_line<T>(length);
  return make_fftw_line<T>(length);
}

template std::unique_ptr<LineTransform<float>> make_line_transform(Index, Backend);
template std::unique_ptr<LineTransform<double>> make_line_transform(Index, Backend);

}  // namespace whorl::fft
