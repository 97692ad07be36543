#include "solvers/src/diagnostics/interpolator.hpp"

#include <cmath>

namespace whorl::solvers {

using exec::CubicStencil;

template <Real T>
Interpolator<T>::Interpolator(const Workspace<T>& workspace)
    : workspace_(workspace),
      locator_(workspace.model.domain, workspace.pipeline.decomposition()),
      local_(workspace.execution_space(), workspace.model.domain.grid,
             workspace.sweeps.point_box()) {
  const fft::Box& box = workspace.sweeps.point_box();
  for (int axis = 0; axis < 3; ++axis) {
    const int n = points_[axis] = static_cast<int>(workspace.model.domain.grid.points(axis));
    for (int cell = 0; axis > 0 && cell < n; ++cell) {
      bool is_local = true;
      for (int tap = 0; tap < 4; ++tap)
        is_local = is_local && box[axis].contains(CubicStencil::point(cell, tap, n));
      stencil_is_local_[axis].push_back(is_local ? 1 : 0);
    }
  }
}

template <Real T>
bool Interpolator<T>::route(const Request& request) {
  const auto [x, y, z] = request.position.cell;
  if (stencil_is_local_[1][y] != 0 && stencil_is_local_[2][z] != 0) return true;
  bool has_local_point = false;
  for (int tap = 0; tap < 16; ++tap) {
    const int rank = locator_.owner(CubicStencil::point(y, tap % 4, points_[1]),
                                    CubicStencil::point(z, tap / 4, points_[2]));
    std::vector<Request>& list = sent_[rank];
    if (rank == workspace_.communicator.rank()) {
      has_local_point = true;
    } else if (list.empty() || list.back().number != request.number) {
      list.push_back(request);
    }
  }
  return has_local_point;
}

template <Real T>
fft::Range Interpolator<T>::begin(std::span<const Position> positions, int components, double bound,
                                  std::span<const Parity> parities) {
  components_ = components;
  const int bits =
      workspace_.model.domain.grid.has_walls() ? 62 - exec::WallWeights::kGainBits : 58;
  unit_ = std::isfinite(bound) ? std::ldexp(1.0, std::ilogb(std::max(bound, 1e-280)) - bits) : NAN;
  position_count_ = std::ssize(positions);
  requests_.clear();
  sent_.assign(workspace_.communicator.size(), {});
  std::uint32_t number = 0;
  for (const Position& position : positions) {
    const Request request{locator_.locate(position), number++};
    if (route(request)) requests_.push_back(request);
  }
  received_counts_.clear();
  for (const std::vector<Request>& received : workspace_.communicator.all_to_all(sent_)) {
    received_counts_.push_back(std::ssize(received));
    for (const Request& request : received) requests_.push_back({request.position, number++});
  }
  local_.begin(requests_, components, unit_, parities);
  sums_.assign(std::size_t{number} * components, 0);
  if (requests_.empty() || std::isnan(unit_)) return {};
  return workspace_.sweeps.point_box()[workspace_.model.domain.grid.column_axis()];
}

template <Real T>
void Interpolator<T>::finish(std::vector<double>& values) {
  local_.finish(sums_);
  const Index width = components_;
  std::vector<std::vector<std::int64_t>> answers;
  auto next = sums_.begin() + position_count_ * width;
  for (const Index count : received_counts_) {
    answers.emplace_back(next, next + count * width);
    next += count * width;
  }
  answers = workspace_.communicator.all_to_all(answers);
  for (std::size_t rank = 0; rank < answers.size(); ++rank) {
    for (Index i = 0; i < std::ssize(answers[rank]); ++i)
      sums_[sent_[rank][i / width].number * width + i % width] += answers[rank][i];
  }
  values.resize(position_count_ * width);
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = unit_ * static_cast<double>(sums_[i]);
}

template class Interpolator<float>;
template class Interpolator<double>;

}  // namespace whorl::solvers
