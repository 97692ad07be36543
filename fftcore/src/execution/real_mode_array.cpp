#include "fftcore/src/execution/real_mode_array.hpp"

#include <utility>

#include "fftcore/src/simd/simd.hpp"
#include "fftcore/src/storage/mode_array.hpp"

namespace whorl::fft {

template <Real T>
RealModeArray<T>::RealModeArray(const Decomposition& parts, int its_rank,
                                std::span<const Parity> parities, int threads)
    : ModeStore<T>(parts, its_rank, static_cast<int>(parities.size())),
      parities_(parities.begin(), parities.end()),
      length_(parts.column_length()),
      opened_(parts.columns(its_rank)),
      values_(divide_up(parts.packs(its_rank) * this->fields(), 2)) {
  for (int thread = 0; thread < threads; ++thread) scratch_.emplace_back(this->fields() * length_);
}

// The other part of the scratch starts as zero, and every operation on the modes leaves it so. But
// a step that is not finite does not, so it is set again.
template <Real T>
void RealModeArray<T>::open(Index column, int thread) const {
  opened_[column] = scratch_[thread].data();
  for (int f = 0; f < this->fields(); ++f) {
    T* const packs = reinterpret_cast<T*>(opened_[column] + f * length_);
    vectorized([from = stored(column, f), length = length_,
                part = packs + (is_imaginary(f) ? kLanes<T> : 0),
                other = packs + (is_imaginary(f) ? 0 : kLanes<T>)] {
      for (Index i = 0; i < length * kLanes<T>; i += kLanes<T>) {
        WHORL_INDEPENDENT_LANES
        for (int lane = 0; lane < kLanes<T>; ++lane) {
          part[2 * i + lane] = from[i + lane];
          other[2 * i + lane] = 0;
        }
      }
    });
  }
}

template <Real T>
void RealModeArray<T>::close(Index column, bool has_changed) const {
  const Pack<T>* const packs = std::exchange(opened_[column], nullptr);
  for (int f = 0; has_changed && f < this->fields(); ++f) {
    vectorized([to = stored(column, f), length = length_,
                part = reinterpret_cast<const T*>(packs + f * length_) +
                       (is_imaginary(f) ? kLanes<T> : 0)] {
      for (Index i = 0; i < length * kLanes<T>; i += kLanes<T>) {
        WHORL_INDEPENDENT_LANES
        for (int lane = 0; lane < kLanes<T>; ++lane) to[i + lane] = part[2 * i + lane];
      }
    });
  }
}

template <Real T>
ColumnView<T> RealModeArray<T>::column(Index column) const {
  if (opened_[column] == nullptr)
    throw std::logic_error("a sweep used a store of real modes that it had not listed");
  return {opened_[column], length_};
}

template <Real T>
std::optional<ModePlace> RealModeArray<T>::find(const std::array<Index, 3>& mode_number) const {
  return find_in_packs(this->decomposition(), this->rank(), mode_number);
}

template <Real T>
template <class Visit>
void RealModeArray<T>::visit(int field, const Box& box, const Visit& visit_mode) const {
  const int axis = this->decomposition().grid().column_axis();
  for (Index column = 0; column < columns(); ++column) {
    const Box held = this->decomposition().column_box(this->rank(), column);
    const Box both = intersect(held, box);
    for (Index z = both[2].begin; z < both[2].end; ++z) {
      for (Index y = both[1].begin; y < both[1].end; ++y) {
        T* const lanes = part({column, axis == 2 ? z : y, 0}, field);
        const Index row = ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size();
        for (Index x = both[0].begin; x < both[0].end; ++x)
          visit_mode(lanes[x - held[0].begin], row + x - box[0].begin);
      }
    }
  }
}

template <Real T>
void RealModeArray<T>::read(int field, const Box& box,
                            std::span<std::complex<double>> dense) const {
  using Mode = std::complex<double>;
  visit(field, box, [&, turns = is_imaginary(field)](T value, Index at) {
    dense[at] = turns ? Mode(0, value) : Mode(value, 0);
  });
}

template <Real T>
void RealModeArray<T>::write(int field, const Box& box,
                             std::span<const std::complex<double>> dense) {
  visit(field, box, [&, turns = is_imaginary(field)](T& value, Index at) {
    value = static_cast<T>(turns ? dense[at].imag() : dense[at].real());
  });
}

template class RealModeArray<float>;
template class RealModeArray<double>;

}  // namespace whorl::fft
