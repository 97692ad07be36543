#include "mode_loops.hpp"

#include <cmath>

namespace whorl::solvers {
namespace {

template <Real T, bool Adds>
struct Transfer {
  ColumnView<T> from;
  ColumnView<T> to;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, At at) const {
    Adds ? at.in(to).add(0, at.in(from)[0]) : at.in(to).set(0, at.in(from)[0]);
  }
};

template <Real T>
struct Exponential {
  const T* exponent;
  T* factor;

  WHORL_KERNEL void operator()(Index i) const { factor[i] = std::exp(exponent[i]); }
};

template <Real T>
struct Scale {
  const T* factor;
  ColumnView<T> modes;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, At at) const {
    at.in(modes).set(0, factor[at.index()] * at.in(modes)[0]);
  }
};

}  // namespace

template <Real T>
void copy_modes(const Stretch<T>& stretch, int fields, ColumnView<T> from, ColumnView<T> to) {
  for (int f = 0; f < fields; ++f) {
    if (stretch.card == nullptr) {
      std::copy_n(from.field(f), stretch.packs, to.field(f));
    } else {
      // A plain copy would bring along what lies beyond a spherical cutoff.
      for_each_on_card(stretch, Transfer<T, false>{from.from_field(f), to.from_field(f)});
    }
  }
}

template <Real T>
void add_modes(const Stretch<T>& stretch, int fields, ColumnView<T> from, ColumnView<T> to) {
  for (int f = 0; f < fields; ++f)
    for_each_mode(stretch, Transfer<T, true>{from.from_field(f), to.from_field(f)});
}

template <Real T>
T* tabulate_rates(const Model& model, const Stretch<T>& stretch, const Field& field, double time) {
  T* const table = stretch.table(0);
  if (stretch.card != nullptr) {
    stretch.card->stream.clear(table, stretch.packs * kLanes<T> * Index{sizeof(T)});
  } else {
    std::fill_n(table, stretch.packs * kLanes<T>, T{0});
  }
  for (const Model::On<RateLoop>& rate : model.rates) {
    if (time != 0 && rate.field.first == field.first)
      rate.loop.in<T>()(stretch, static_cast<T>(time), table);
  }
  return table;
}

template <Real T>
Decay<T>::Decay(const Model& model, const Stretch<T>& stretch, const Field& field, double time)
    : exponent(tabulate_rates(model, stretch, field, time)), factor(stretch.table(1)) {
  const Index count = stretch.packs * kLanes<T>;
  if (stretch.card != nullptr) {
    fft::gpu::launch(stretch.card->stream, count, Exponential<T>{exponent, factor});
  } else if (time == 0) {
    std::fill_n(factor, count, T{1});
  } else {
    fft::exponentiate(std::span<const T>(exponent, count), factor);
  }
}

template <Real T>
void Decay<T>::apply(const Stretch<T>& stretch, int fields, ColumnView<T> modes) const {
  for (int f = 0; f < fields; ++f) for_each_mode(stretch, Scale<T>{factor, modes.from_field(f)});
}

template void copy_modes(const Stretch<float>&, int, ColumnView<float>, ColumnView<float>);
template void copy_modes(const Stretch<double>&, int, ColumnView<double>, ColumnView<double>);
template void add_modes(const Stretch<float>&, int, ColumnView<float>, ColumnView<float>);
template void add_modes(const Stretch<double>&, int, ColumnView<double>, ColumnView<double>);
template float* tabulate_rates(const Model&, const Stretch<float>&, const Field&, double);
template double* tabulate_rates(const Model&, const Stretch<double>&, const Field&, double);
template struct Decay<float>;
template struct Decay<double>;

}  // namespace whorl::solvers
