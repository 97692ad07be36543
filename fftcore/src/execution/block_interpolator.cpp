#include "fftcore/src/execution/block_interpolator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace whorl::fft::exec {
namespace {

/// The weights of the taps on a grid with a Chebyshev axis.
struct ChebyshevWeights {
  double operator()(const CellPosition& at, int axis, int tap, int /*field*/) const {
    if (axis != across) return CubicStencil::weight(at.fraction[axis], tap, points[axis]);
    const double* const taps = nodes + at.cell[axis] - 1;
    double numerator = 1;
    double denominator = 1;
    for (int other = 0; other < 4; ++other) {
      if (other == tap) continue;
      numerator *= at.fraction[axis] - taps[other];
      denominator *= taps[tap] - taps[other];
    }
    return numerator / denominator;
  }

  std::array<int, 3> points;
  int across;
  const double* nodes;
};

/// Each GPU thread adds the terms that lie in one tile to the sums of one request.
template <Real T, class Weights>
struct AddStencilTerms {
  const InterpolationRequest* requests;
  Index first_request;  ///< the first thread's request; the others follow it cyclically
  Index count;
  std::int64_t* sums;
  int fields;
  double per_unit;
  Vector<int> points;
  bool planes_are_z;
  Range planes;
  Range rows;
  gpu::PointOrder order;
  Values<const T> values;
  Weights weight;

  WHORL_KERNEL void operator()(Index thread) const {
    const Index i = (first_request + thread) % count;
    const CellPosition& at = requests[i].position;
    for (int tz = 0; tz < CubicStencil::count(points.z); ++tz) {
      for (int ty = 0; ty < CubicStencil::count(points.y); ++ty) {
        const Index y = CubicStencil::point(at.cell[1], ty, points.y);
        const Index plane = planes_are_z ? CubicStencil::point(at.cell[2], tz, points.z) : y;
        const Index row = planes_are_z ? y : 0;
        if (plane < planes.begin || plane >= planes.end || row < rows.begin || row >= rows.end)
          continue;
        const Index place = plane - planes.begin;
        const Index first = order.at(place / 2, row - rows.begin, 0, place % 2);
        for (int c = 0; c < fields; ++c) {
          const double yz_weight = per_unit * weight(at, 1, ty, c) * weight(at, 2, tz, c);
          double sum = 0;
          for (int tx = 0; tx < 4; ++tx) {
            sum += weight(at, 0, tx, c) *
                   (&values[c])[first + Index{2} * CubicStencil::point(at.cell[0], tx, points.x)];
          }
          sums[i * fields + c] += std::llrint(yz_weight * sum);
        }
      }
    }
  }
};

/// Adds the terms that lie in a CPU tile to the sums of one position, for a range of fields that
/// have the same weights. The tile is the stencil's tap `z_tap`.
template <Real T, class Weights>
[[gnu::always_inline]] inline void add_stencil_terms(const CellPosition& at, const Weights& weight,
                                                     int z_tap, double unit, Range ys,
                                                     const Index* x_offsets, Values<const T> values,
                                                     Range fields, std::int64_t* sums) {
  const std::array<int, 3> points = weight.points;
  const auto first = static_cast<int>(fields.begin);
  const double factor = weight(at, 2, z_tap, first) / unit;
  std::array<double, 4> x_weights{};
  std::array<double, 4> y_weights{};
  std::array<Index, 4> offsets{};
  std::array<Index, 4> rows{};
  WHORL_UNROLLED
  for (int tap = 0; tap < 4; ++tap) {
    x_weights[tap] = weight(at, 0, tap, first);
    offsets[tap] = x_offsets[CubicStencil::point(at.cell[0], tap, points[0])];
    const Index y = CubicStencil::point(at.cell[1], tap, points[1]);
    y_weights[tap] = ys.contains(y) ? factor * weight(at, 1, tap, first) : 0;
    rows[tap] = ys.contains(y) ? y - ys.begin : 0;
  }
  for (int c = first; c < fields.end; ++c) {
    double sum = 0;
    WHORL_UNROLLED
    for (int tap = 0; tap < 4; ++tap) {
      const T* const line = &values[c] + offsets[tap];
      sum += x_weights[tap] * ((y_weights[0] * line[rows[0]] + y_weights[1] * line[rows[1]]) +
                               (y_weights[2] * line[rows[2]] + y_weights[3] * line[rows[3]]));
    }
    __atomic_fetch_add(&sums[c], std::llrint(sum), __ATOMIC_RELAXED);
  }
}

}  // namespace

template <Real T>
BlockInterpolator<T>::BlockInterpolator(ExecutionSpace space, const Grid& grid, const Box& box)
    : space_(space),
      box_(box),
      is_3d_(grid.dimensions() == 3),
      has_walls_(grid.has_walls()),
      last_axis_(grid.dimensions() - 1),
      x_offsets_(space.host_threads()) {
  for (int axis = 0; axis < 3; ++axis) {
    wall_weights_.points[axis] = points_[axis] = static_cast<int>(grid.points(axis));
    wall_weights_.has_walls[axis] = grid.has_walls(axis) && points_[axis] > 1;
  }
  const int n = points_[last_axis_];
  for (int i = 0; grid.has_chebyshev() && i < n; ++i)
    chebyshev_points_.push_back(std::pow(std::sin(std::numbers::pi * (i + 0.5) / n / 2), 2));
}

// The bins start two planes before this rank's first, since the stencils of those cells reach it.
template <Real T>
Index BlockInterpolator<T>::bin_of(Index y, Index z) const {
  const int n = points_[2];
  return Index{n > 1 ? CubicStencil::wrap(static_cast<int>(z - box_[2].begin + 2), n) : 0} *
             points_[1] +
         y;
}

template <Real T>
void BlockInterpolator<T>::sort_into_bins(std::span<const InterpolationRequest> requests) {
  const auto bin = [&](const InterpolationRequest& request) {
    return bin_of(request.position.cell[1], request.position.cell[2]);
  };
  // A counting sort. Bin b is counted at b + 2 and filled through b + 1, which leaves its start at
  // b.
  bin_starts_.assign(std::min<Index>(points_[2], box_[2].size() + 3) * points_[1] + 2, 0);
  for (const InterpolationRequest& request : requests) ++bin_starts_[bin(request) + 2];
  std::partial_sum(bin_starts_.begin(), bin_starts_.end(), bin_starts_.begin());
  requests_.resize(requests.size());
  for (const InterpolationRequest& request : requests)
    requests_[bin_starts_[bin(request) + 1]++] = request;
}

template <Real T>
void BlockInterpolator<T>::begin(std::span<const InterpolationRequest> requests, int fields,
                                 double unit, std::span<const Parity> parities) {
  wall_weights_.known = std::min(static_cast<int>(parities.size()), WallWeights::kMostParities);
  std::copy_n(parities.begin(), wall_weights_.known, wall_weights_.parities.begin());
  fields_ = fields;
  unit_ = unit;
  sort_into_bins(requests);
  sums_.assign(requests_.size() * fields, 0);
  if (space_.stream() == nullptr || requests_.empty()) return;
  device_requests_.reset(space_, std::ssize(requests_));
  device_requests_.assign(requests_);
  device_sums_.reset(space_, std::ssize(sums_));
}

template <Real T>
void BlockInterpolator<T>::add(const PointBlock<T>& block, Values<const T> values) {
  if (requests_.empty()) return;
  block.gpu_tile != nullptr ? add_tile(*block.gpu_tile, values) : add_tile(*block.cpu_tile, values);
}

template <Real T>
void BlockInterpolator<T>::add_tile(const PointTile<T>& tile, Values<const T> values) {
  std::vector<Index>& x_offsets = x_offsets_[tile.thread];
  if (x_offsets.empty()) {
    x_offsets.resize(tile.x.size());
    for (Index i = 0; i < std::ssize(x_offsets); ++i)
      x_offsets[tile.x[i]] = i * PointTile<T>::kRows;
  }
  const std::array<int, 3> points = points_;
  const bool has_walls = has_walls_;
  const double* const nodes = chebyshev_points_.empty() ? nullptr : chebyshev_points_.data();
  const auto is_near_wall = [this](const CellPosition& at) {
    return wall_weights_.is_near_wall(at, 0) || wall_weights_.is_near_wall(at, 1) ||
           wall_weights_.is_near_wall(at, 2);
  };
  const Index rows = std::min<Index>(points[1], tile.y.size() + 3);
  for (int tap = 0; tap < CubicStencil::count(points[2]); ++tap) {
    const Index z = CubicStencil::point(static_cast<int>(tile.z), 2 - tap, points[2]);
    for (Index row = 0; row < rows; ++row) {
      const Index bin = bin_of((tile.y.begin + row + 2 * (points[1] - 1)) % points[1], z);
      for (Index i = bin_starts_[bin]; i < bin_starts_[bin + 1]; ++i) {
        const CellPosition& at = requests_[i].position;
        std::int64_t* const sums = &sums_[i * fields_];
        if (nodes != nullptr) {
          add_stencil_terms(at, ChebyshevWeights{points, last_axis_, nodes}, tap, unit_, tile.y,
                            x_offsets.data(), values, {0, fields_}, sums);
          continue;
        }
        if (!has_walls || !is_near_wall(at)) {
          add_stencil_terms(at, PeriodicWeights{points}, tap, unit_, tile.y, x_offsets.data(),
                            values, {0, fields_}, sums);
          continue;
        }
        for (Index c = 0; c < fields_; ++c)
          add_stencil_terms(at, wall_weights_, tap, unit_, tile.y, x_offsets.data(), values,
                            {c, c + 1}, sums);
      }
    }
  }
}

template <Real T>
void BlockInterpolator<T>::add_tile(const gpu::PlaneTile<T>& tile, Values<const T> values) {
  // The stencils of the cells from two planes before the tile to one beyond it have points in it.
  const bool planes_are_z = is_3d_;
  const Index n = points_[planes_are_z ? 2 : 1];
  const Index bins = planes_are_z ? points_[1] : 1;
  const Index begin =
      planes_are_z ? tile.planes.begin - box_[2].begin : (tile.planes.begin + 2 * (n - 1)) % n;
  const Index end = begin + std::min(n, tile.planes.size() + 3);
  const Index count = std::ssize(requests_);
  const Index first = bin_starts_[begin * bins];
  const Index last = end > n ? count + bin_starts_[(end - n) * bins] : bin_starts_[end * bins];
  const auto launch = [&]<class Weights>(const Weights& weights) {
    gpu::launch(*space_.stream(), last - first,
                AddStencilTerms<T, Weights>{device_requests_.data(),
                                            first,
                                            count,
                                            device_sums_.data(),
                                            fields_,
                                            1 / unit_,
                                            {points_[0], points_[1], points_[2]},
                                            planes_are_z,
                                            tile.planes,
                                            is_3d_ ? box_[1] : Range{0, 1},
                                            tile.order,
                                            values,
                                            weights});
  };
  has_walls_ ? launch(wall_weights_) : launch(PeriodicWeights{points_});
}

template <Real T>
void BlockInterpolator<T>::finish(std::span<std::int64_t> sums) {
  if (requests_.empty()) return;
  if (space_.stream() != nullptr) sums_ = device_sums_.fetch();
  const Index width = fields_;
  for (Index i = 0; i < std::ssize(requests_); ++i) {
    for (Index f = 0; f < width; ++f) sums[requests_[i].number * width + f] = sums_[i * width + f];
  }
}

template class BlockInterpolator<float>;
template class BlockInterpolator<double>;

}  // namespace whorl::fft::exec
