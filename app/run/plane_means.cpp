#include "app/run/plane_means.hpp"

#include <algorithm>

#include "fftcore/src/execution/reproducible_reduction.hpp"
#include "io/src/common/batches.hpp"
#include "solvers/src/diagnostics/point_weights.hpp"

namespace whorl::app {
namespace {

using fft::Index;

/// Calls `add(index, term)` for this rank's terms of the sums over some planes, which are indexed
/// as [plane - planes.begin][component]. No decomposition divides a row along x, so a row that lies
/// in a plane is one term. `weights` are those of the points of the last axis, or none if equal.
template <class Add>
void for_each_term(const io::GridLayout& layout, const io::PointField& field, int axis,
                   fft::Range planes, std::span<const double> weights, const Add& add) {
  const Index components = field.components;
  fft::Box mine = layout.points;
  mine[axis] = fft::intersect(mine[axis], planes);
  std::vector<double> dense;
  for (const fft::Box& batch : io::batches(layout, mine, components * Index{sizeof(double)})) {
    dense.resize(fft::volume(batch) * components);
    field.read(batch, dense);
    const Index width = batch[0].size() * components;
    for (Index row = 0; row * width < std::ssize(dense); ++row) {
      const std::array first_point{batch[0].begin, batch[1].begin + row % batch[1].size(),
                                   batch[2].begin + row / batch[1].size()};
      const Index first = (first_point.at(axis) - planes.begin) * components;
      const double* const values = &dense[row * width];
      const double weight =
          weights.empty() ? 1 : weights[first_point.at(layout.grid.dimensions() - 1)];
      const Index terms = axis == 0 ? width : components;
      for (Index term = 0; term < terms; ++term) {
        double sum = 0;
        for (Index i = term; i < width; i += terms) sum += values[i];
        add(first + term, weight * sum);
      }
    }
  }
}

}  // namespace

std::vector<double> plane_means(const io::GridLayout& layout, const io::PointField& field,
                                int axis) {
  const Index planes = layout.grid.points(axis);
  const double points_in_plane = layout.grid.total_points() / static_cast<double>(planes);
  std::vector<double> means;
  field.prepare();
  if (points_in_plane == 1) {
    means.resize(planes * field.components);
    for_each_term(layout, field, axis, {0, planes}, {},
                  [&](Index i, double term) { means[i] = term; });
    layout.communicator.sum(means);
    return means;
  }
  const int last = layout.grid.dimensions() - 1;
  const std::vector<double> weights =
      axis == last ? std::vector<double>()
                   : solvers::PointWeights({layout.grid, {1, 1, 1}}).by_point;
  // An exact sum takes half a kilobyte, so a long axis is done in parts.
  constexpr Index kSumsAtOnce = 1 << 13;
  const Index planes_at_once = kSumsAtOnce / field.components;
  for (Index first = 0; first < planes; first += planes_at_once) {
    const fft::Range part{first, std::min(planes, first + planes_at_once)};
    auto sums = fft::exec::ReproducibleReduction::of_sums({}, part.size() * field.components);
    for_each_term(layout, field, axis, part, weights,
                  [&](Index i, double term) { sums.accumulator().add(0, i, term); });
    for (const double sum : sums.take_sums(layout.communicator))
      means.push_back(sum / points_in_plane);
  }
  return means;
}

std::vector<std::vector<double>> plane_covariances(const io::GridLayout& layout,
                                                   const io::PointField& field, int axis,
                                                   std::span<const double> means) {
  const int components = field.components;
  const int pairs = components * (components + 1) / 2;
  std::vector<double> vectors;
  const auto read_products = [&](const fft::Box& box, std::span<double> products) {
    vectors.resize(fft::volume(box) * components);
    field.read(box, vectors);
    Index stride = 1;
    for (int faster = 0; faster < axis; ++faster) stride *= box[faster].size();
    auto product = products.begin();
    for (Index point = 0, count = fft::volume(box); point < count; ++point) {
      const double* const value = &vectors[point * components];
      const Index plane = box[axis].begin + point / stride % box[axis].size();
      const double* const mean = &means[plane * components];
      for (int i = 0; i < components; ++i) {
        for (int j = i; j < components; ++j)
          *product++ = (value[i] - mean[i]) * (value[j] - mean[j]);
      }
    }
  };
  const std::vector<double> by_plane =
      plane_means(layout, {field.name, pairs, [] {}, read_products}, axis);
  std::vector<std::vector<double>> covariances(pairs);
  for (Index i = 0; i < std::ssize(by_plane); ++i) covariances[i % pairs].push_back(by_plane[i]);
  return covariances;
}

}  // namespace whorl::app
