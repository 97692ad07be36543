#include "app/input/cosine_coefficients.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace whorl::app {

using fft::Index;

// The means are found by the midpoint rule in the angle, to about 1e-5.
CosineCoefficients::CosineCoefficients(const fft::Grid& grid, const io::Box& mine)
    : axis_(grid.dimensions() - 1), box_(mine), count_(std::min<Index>(64, grid.modes(axis_))) {
  const Index modes = grid.modes(axis_);
  box_[axis_] = {0, mine[axis_].empty() ? 0 : count_};
  sums_.assign(grid.dimensions(), std::vector<std::complex<double>>(fft::volume(box_)));
  with_cosines_.resize(modes * count_);
  with_sines_.resize(modes * count_);
  const auto norm = [](Index number) { return number == 0 ? 1 : std::numbers::sqrt2; };
  const Index nodes = modes + 256;
  const double step = std::numbers::pi / static_cast<double>(nodes);
  std::vector<std::complex<double>> waves(count_);
  for (Index node = 0; node < nodes; ++node) {
    const double angle = step * (static_cast<double>(node) + 0.5);
    const double phase = std::numbers::pi * (1 - std::cos(angle)) / 2;
    for (Index j = 0; j < count_; ++j)
      waves[j] = std::polar(norm(j) * step * std::sin(angle) / 2, static_cast<double>(j) * phase);
    for (Index m = 0; m < modes; ++m) {
      const double value = norm(m) * std::cos(static_cast<double>(m) * angle);
      for (Index j = 0; j < count_; ++j) {
        with_cosines_[m * count_ + j] += value * waves[j].real();
        with_sines_[m * count_ + j] += value * waves[j].imag();
      }
    }
  }
}

void CosineCoefficients::add(int component, const io::Box& part,
                             std::span<const std::complex<double>> modes) {
  const bool is_normal = component == axis_;
  const std::vector<double>& means = is_normal ? with_sines_ : with_cosines_;
  const Index width = part[0].size();
  std::vector<std::complex<double>> row(width);
  auto next = modes.begin();
  for (Index z = part[2].begin; z < part[2].end; ++z) {
    for (Index y = part[1].begin; y < part[1].end; ++y) {
      // A stored mode stands for i times its sine.
      for (std::complex<double>& mode : row)
        mode = *next++ * (is_normal ? std::complex(0., -1.) : 1);
      const Index m = axis_ == 2 ? z : y;
      for (Index j = 0; j < count_; ++j) {
        const Index line = axis_ == 2 ? j * box_[1].size() + y - box_[1].begin : j;
        const Index first = line * box_[0].size() + part[0].begin - box_[0].begin;
        for (Index x = 0; x < width; ++x)
          sums_[component][first + x] += means[m * count_ + j] * row[x];
      }
    }
  }
}

}  // namespace whorl::app
