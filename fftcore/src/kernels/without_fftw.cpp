// Takes the place of fftw_line.cpp in a build without FFTW.
#include <stdexcept>

#include "fftcore/src/kernels/line_transform.hpp"

namespace whorl::fft {

bool has_fftw() { return false; }

template <Real T>
std::unique_ptr<SegmentedTransform<T>> make_fftw_line(Index /*length*/) {
  throw std::logic_error("this build of Whorl has no FFTW");
}

template std::unique_ptr<SegmentedTransform<float>> make_fftw_line(Index);
template std::unique_ptr<SegmentedTransform<double>> make_fftw_line(Index);

}  // namespace whorl::fft
