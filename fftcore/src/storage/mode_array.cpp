#include "fftcore/src/storage/mode_array.hpp"

namespace whorl::fft {

std::optional<ModePlace> find_in_packs(const Decomposition& decomposition, int rank,
                                       const std::array<Index, 3>& mode_number) {
  const Grid& grid = decomposition.grid();
  const Box mine = decomposition.mode_box(rank);
  const Index stored_x = (mode_number[0] + grid.modes(0)) % grid.modes(0);
  const Index y = (mode_number[1] + grid.modes(1)) % grid.modes(1);
  if (!mine[0].contains(stored_x) || !mine[1].contains(y)) return std::nullopt;
  if (grid.is_chebyshev_line()) return ModePlace{0, stored_x, 0};
  const Index x = stored_x - mine[0].begin;
  const Index block = x / decomposition.lanes();
  const auto lane = static_cast<int>(x % decomposition.lanes());
  if (decomposition.has_columns_along_x())
    return ModePlace{block / Decomposition::kBlocksAlongX, block % Decomposition::kBlocksAlongX,
                     lane};
  return ModePlace{grid.dimensions() == 3 ? block * mine[1].size() + y - mine[1].begin : block,
                   mode_number[grid.column_axis()], lane};
}

template <Real T>
ModeArray<T>::ModeArray(const Decomposition& parts, int its_rank, int fields)
    : ModeStore<T>(parts, its_rank, fields), starts_{0} {
  for (Index column = 0; column < parts.columns(rank()); ++column)
    starts_.push_back(starts_.back() + parts.column_length(parts.column_box(rank(), column)));
  if (parts.grid().is_chebyshev_line() && starts_.size() > 1) starts_ = {0, parts.grid().modes(0)};
  packs_ = Buffer<T>(fields * starts_.back());
}

template <Real T>
std::optional<ModePlace> ModeArray<T>::find(const std::array<Index, 3>& mode_number) const {
  std::optional<ModePlace> place = find_in_packs(decomposition(), rank(), mode_number);
  if (place && place->pack < 0) place->pack += column(place->column).stride;
  return place;
}

template <Real T>
template <class Visit>
void ModeArray<T>::visit(int field, const Box& box, const Visit& visit_mode) const {
  const Grid& grid = decomposition().grid();
  if (grid.is_chebyshev_line()) {
    for (Index x = box[0].begin; x < box[0].end && volume(box) > 0; ++x) {
      Pack<T>& pack = column(0).field(field)[x];
      visit_mode(pack.re[0], pack.im[0], x - box[0].begin);
    }
    return;
  }
  const int axis = grid.column_axis();
  const Index blocks =
      grid.dimensions() == 3 ? divide_up(decomposition().mode_box(rank())[0].size(), kLanes<T>) : 1;
  for (Index i = 0; i < columns(); ++i) {
    // Along x first, so that each plane of the dense array is walked in order.
    const Index c = i % blocks * (columns() / blocks) + i / blocks;
    const Box held = decomposition().column_box(rank(), c);
    const Range in_box = intersect(held[0], box[0]);
    if (in_box.empty()) continue;
    const ColumnView<T> packs = column(c);
    const Range ys = intersect(held[1], box[1]);
    for (Index z = box[2].begin; z < box[2].end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        const std::array<Index, 3> m{0, grid.mode_number(1, y), grid.mode_number(2, z)};
        const Range xs =
            grid.is_spherical() ? intersect(in_box, {0, grid.reach(0, m) + 1}) : in_box;
        if (xs.empty()) continue;
        Pack<T>* const first = packs.field(field) + m[axis] + (m[axis] < 0 ? packs.stride : 0);
        const Index row = ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size();
        for (Index x = xs.begin; x < xs.end; ++x) {
          const auto lane = static_cast<std::size_t>(x - held[0].begin);
          Pack<T>& pack = first[lane / kLanes<T>];
          visit_mode(pack.re[lane % kLanes<T>], pack.im[lane % kLanes<T>], row + x - box[0].begin);
        }
      }
    }
  }
}

template <Real T>
void ModeArray<T>::read(int field, const Box& box, std::span<std::complex<double>> dense) const {
  if (decomposition().grid().is_spherical()) std::fill_n(dense.begin(), volume(box), 0.0);
  visit(field, box, [&](T re, T im, Index at) { dense[at] = {re, im}; });
}

template <Real T>
void ModeArray<T>::write(int field, const Box& box, std::span<const std::complex<double>> dense) {
  visit(field, box, [&](T& re, T& im, Index at) {
    re = static_cast<T>(dense[at].real());
    im = static_cast<T>(dense[at].imag());
  });
}

template class ModeArray<float>;
template class ModeArray<double>;

}  // namespace whorl::fft
