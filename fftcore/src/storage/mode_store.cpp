#include "fftcore/src/storage/mode_store.hpp"

#include "fftcore/src/mpi/box_exchange.hpp"

namespace whorl::fft {

template <Real T>
void ModeStore<T>::fetch(const Communicator& communicator, int field, const Box& box,
                         std::span<std::complex<double>> dense) const {
  const auto give = [&](const Box& part, auto values) { read(field, part, values); };
  const auto take = [&](const Box& part, auto values) {
    const Index length = part[0].size();
    for (Index row = 0; row * length < std::ssize(values); ++row) {
      const Index y = part[1].begin + row % part[1].size() - box[1].begin;
      const Index z = part[2].begin + row / part[1].size() - box[2].begin;
      std::copy_n(&values[row * length], length,
                  &dense[(z * box[1].size() + y) * box[0].size() + part[0].begin - box[0].begin]);
    }
  };
  exchange_boxes<double>(communicator, decomposition_.mode_box(rank_), box, give, take);
}

template <Real T>
void ModeStore<T>::copy_from(const ModeStore& other) {
  constexpr Index kModesAtOnce = 1 << 18;
  const Box mine = decomposition_.mode_box(rank_);
  const int axis = decomposition_.grid().column_axis();
  const Partition slabs{mine[axis],
                        std::min(mine[axis].size(), divide_up(volume(mine), kModesAtOnce))};
  std::vector<std::complex<double>> modes;
  for (Index slab = 0; slab < slabs.parts; ++slab) {
    Box box = mine;
    box[axis] = slabs[slab];
    modes.resize(volume(box));
    for (int field = 0; field < fields_; ++field) {
      other.read(field, box, modes);
      write(field, box, modes);
    }
  }
}

template <Real T>
void ModeStore<T>::symmetrise(const Communicator& communicator, std::span<const Parity> parities) {
  const Grid& grid = decomposition_.grid();
  if (grid.has_real_modes()) return;
  const Index ny = grid.modes(1);
  const Index nz = grid.modes(2);
  // The row y = 0 is its own mirror image, and the other rows mirror as one range.
  for (const Range rows : {Range{0, 1}, Range{1, ny}}) {
    Box plane{grid.all_modes()[0], rows, {0, nz}};
    plane[grid.half_axis()] = intersect(plane[grid.half_axis()], {0, 1});
    Box mine = intersect(decomposition_.mode_box(rank_), plane);
    if (volume(mine) == 0) mine = {};
    const bool mirrors_y = !grid.has_walls(1) && mine[1].begin > 0;
    Box mirror = mine;
    if (mirrors_y) mirror[1] = {ny + 1 - mine[1].end, ny + 1 - mine[1].begin};
    const Index width = mine[0].size();
    const Index height = mine[1].size();
    const Index depth = mine[2].size();
    std::vector<std::complex<double>> modes(volume(mine));
    std::vector<std::complex<double>> images(modes.size());
    for (int field = 0; field < fields_; ++field) {
      read(field, mine, modes);
      fetch(communicator, field, mirror, images);
      // Each sine has a factor i, which the conjugate negates.
      const double sign = grid.has_walls() && parities[field].sines() % 2 == 1 ? -1 : 1;
      for (Index at = 0; at < std::ssize(modes); ++at) {
        const Index y = at / width % height;
        const Index z = at / width / height;
        const Index row = (grid.has_walls(2) ? z : (depth - z) % depth) * height +
                          (mirrors_y ? height - 1 - y : y);
        modes[at] = (modes[at] + sign * std::conj(images[row * width + at % width])) / 2.0;
      }
      write(field, mine, modes);
    }
  }
}

template class ModeStore<float>;
template class ModeStore<double>;

}  // namespace whorl::fft
