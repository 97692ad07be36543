#include "solvers/src/forcing/forced_modes.hpp"

#include "fftcore/src/execution/real_mode_array.hpp"

#include <numeric>

namespace whorl::solvers {
namespace {

// Longer lists stay in host memory, since the plan cannot know how many modes a formula will have.
constexpr Index kMaxDeviceBytes = 1 << 20;

Amplitudes amplitudes_of(const ModeValue& value) {
  return {narrow<double>(value[0]), narrow<double>(value[1]), narrow<double>(value[2])};
}

template <Real T>
WHORL_KERNEL Amplitudes load(Modes<T> modes, int components) {
  const auto part = [&](int c) {
    return c < components ? Complex<double>{modes[c].re, modes[c].im} : Complex<double>{};
  };
  return {part(0), part(1), part(2)};
}

template <Real T>
WHORL_KERNEL void store(Modes<T> modes, int components, Amplitudes value, bool adds) {
  WHORL_UNROLLED
  for (int c = 0; c < 3; ++c) {
    const Complex<T> part{static_cast<T>(value[c].re), static_cast<T>(value[c].im)};
    if (c < components) adds ? modes.add(c, part) : modes.set(c, part);
  }
}

template <Real T>
WHORL_KERNEL Amplitudes load_state(const ForcedMode<T>& mode, int components) {
  const Amplitudes all = load(mode.in_state, components);
  const auto kept = [&](int c) {
    return Complex<double>{mode.parts[c].re * all[c].re, mode.parts[c].im * all[c].im};
  };
  return {kept(0), kept(1), kept(2)};
}

/// Finds a field's mode in the permanent storage of the state.
template <Real T>
void locate_in_state(const Workspace<T>& workspace, const Field& field, ForcedMode<T>& mode) {
  const auto* const real = dynamic_cast<const fft::RealModeArray<T>*>(workspace.state.get());
  if (real == nullptr) {
    const ColumnView<T> column = workspace.state->stored_column(mode.place.column);
    mode.in_state = workspace.sweeps.layout().at(column.from_field(field.first), mode.place.pack,
                                                 mode.place.lane);
    return;
  }
  const auto part = [&](int c) {
    return field.parity(c).sines() % 2 == 1 ? Complex<double>{0, 1} : Complex<double>{1, 0};
  };
  mode.in_state = {real->part(mode.place, field.first), 0, real->field_stride()};
  mode.parts = {part(0), part(1), part(2)};
}

/// Adds the force to a block's view if `adds_force` is set, and otherwise reads the values from the
/// view.
template <Real T>
struct ExchangeWithBlock {
  ForcedMode<T>* modes;
  int components;
  ColumnView<T> view;
  Index first_pack;
  exec::ModeLayout layout;
  bool adds_force;

  WHORL_KERNEL void operator()(Index i) const {
    ForcedMode<T>& mode = modes[i];
    const Modes<T> in_view = layout.at(view, mode.place.pack - first_pack, mode.place.lane);
    if (adds_force) return store(in_view, components, mode.force, true);
    mode.value = load(in_view, components);
  }
};

template <Real T>
struct ReadState {
  ForcedMode<T>* modes;
  int components;

  WHORL_KERNEL void operator()(Index i) const { modes[i].value = load_state(modes[i], components); }
};

template <Real T>
struct WriteState {
  const ForcedMode<T>* modes;
  int components;
  double factor;

  WHORL_KERNEL void operator()(Index i) const {
    const Modes<T> state = modes[i].in_state;
    Amplitudes value = factor * modes[i].value;
    if (state.to_imaginary == 0) {
      const auto both = [&](int c) {
        return Complex<double>{value[c].re + value[c].im, value[c].re + value[c].im};
      };
      value = {both(0), both(1), both(2)};
    }
    store(state, components, value, false);
  }
};

template <Real T>
struct Amplify {
  ForcedMode<T>* modes;
  double gain;

  WHORL_KERNEL void operator()(Index i) const { modes[i].force = gain * modes[i].value; }
};

template <Real T>
struct Interpolate {
  ForcedMode<T>* modes;
  const Amplitudes* draws;
  double time;

  WHORL_KERNEL void operator()(Index i) const {
    const Amplitudes* const ends = draws + 2 * modes[i].entry;
    modes[i].force = (1 - time) * ends[0] + time * ends[1];
  }
};

template <Real T>
struct SumForce {
  const ForcedMode<T>* modes;
  ExactAccumulator sums;

  WHORL_KERNEL void operator()(Index i) const {
    const ForcedMode<T>& mode = modes[i];
    sums.add(i, 0, mode.weight * norm(mode.value) / 2);
    sums.add(i, 1, mode.weight * overlap(mode.force, mode.value));
    sums.add(i, 2, mode.weight * norm(mode.force));
    sums.add(i, 3, mode.weight * norm(mode.force) * mode.k_squared);
  }
};

template <Real T>
struct SumChanges {
  const ForcedMode<T>* modes;
  int components;
  const Amplitudes* draws;
  ExactAccumulator sums;

  WHORL_KERNEL void operator()(Index i) const {
    const ForcedMode<T>& mode = modes[i];
    const Amplitudes force_change = draws[2 * mode.entry + 1] + -1.0 * draws[2 * mode.entry];
    const Amplitudes change = load_state(mode, components) + -1.0 * mode.value;
    sums.add(i, 0, mode.weight * overlap(force_change, change));
  }
};

}  // namespace

template <Real T>
ForcedModes<T>::ForcedModes(const Workspace<T>& workspace, const Field& field,
                            const std::vector<Entry>& entries, Index band)
    : communicator_(workspace.communicator),
      execution_space_(workspace.execution_space().single_threaded()),
      layout_(workspace.sweeps.layout()),
      field_(field),
      column_starts_(workspace.state->columns() + 1),
      draws_(execution_space_, 2 * band, kMaxDeviceBytes),
      sums_(ReproducibleReduction::of_sums(execution_space_, 4)) {
  std::vector<ForcedMode<T>> modes;
  for (Index i = 0; i < std::ssize(entries); ++i) {
    const auto& [number, force] = entries[i];
    const std::optional<fft::ModePlace> place = workspace.state->find(number);
    if (!place) continue;
    const Domain& domain = workspace.model.domain;
    modes.push_back({*place,
                     {},
                     static_cast<double>(domain.grid.multiplicity(number[0])),
                     domain.wavevector(number).squared(),
                     i,
                     amplitudes_of(force),
                     {}});
    locate_in_state(workspace, field, modes.back());
  }
  std::ranges::sort(modes, {}, [](const ForcedMode<T>& mode) {
    return std::tuple(mode.place.column, mode.place.pack, mode.place.lane);
  });
  for (const ForcedMode<T>& mode : modes) {
    places_.push_back(mode.place);
    ++column_starts_[mode.place.column + 1];
  }
  std::partial_sum(column_starts_.begin(), column_starts_.end(), column_starts_.begin());
  modes_ = {execution_space_, std::ssize(modes), kMaxDeviceBytes};
  modes_.assign(modes);
}

template <Real T>
fft::Range ForcedModes<T>::range_in(const ModeBlock<T>& block) const {
  const auto first_from = [&](Index pack) {
    return std::partition_point(places_.begin() + column_starts_[block.column],
                                places_.begin() + column_starts_[block.column + 1],
                                [&](const fft::ModePlace& place) { return place.pack < pack; }) -
           places_.begin();
  };
  return {first_from(block.first), first_from(block.first + block.packs)};
}

template <Real T>
void ForcedModes<T>::exchange(const ModeBlock<T>& block, ColumnView<T> view,
                              bool adds_force) const {
  const fft::Range range = range_in(block);
  execution_space_.for_each(
      range.size(),
      ExchangeWithBlock<T>{modes_.data() + range.begin, field_.components,
                           view.from_field(field_.first), block.first, layout_, adds_force});
}

template <Real T>
void ForcedModes<T>::read_state() const {
  execution_space_.for_each(modes_.size(), ReadState<T>{modes_.data(), field_.components});
}

template <Real T>
void ForcedModes<T>::write_state(double factor) const {
  execution_space_.for_each(modes_.size(), WriteState<T>{modes_.data(), field_.components, factor});
}

template <Real T>
void ForcedModes<T>::amplify(double gain) const {
  execution_space_.for_each(modes_.size(), Amplify<T>{modes_.data(), gain});
}

template <Real T>
void ForcedModes<T>::set_draws(const std::vector<ModeValue>& first,
                               const std::vector<ModeValue>& last) {
  std::vector<Amplitudes> draws;
  for (std::size_t i = 0; i < first.size(); ++i)
    draws.insert(draws.end(), {amplitudes_of(first[i]), amplitudes_of(last[i])});
  draws_.assign(draws);
}

template <Real T>
void ForcedModes<T>::interpolate(double time) const {
  execution_space_.for_each(modes_.size(), Interpolate<T>{modes_.data(), draws_.data(), time});
}

template <Real T>
typename ForcedModes<T>::Sums ForcedModes<T>::sum() {
  execution_space_.for_each(modes_.size(), SumForce<T>{modes_.data(), sums_.accumulator()});
  const std::vector<double> totals = sums_.take_sums(communicator_);
  return {totals[0], totals[1], totals[2], totals[3]};
}

template <Real T>
double ForcedModes<T>::sum_changes() {
  execution_space_.for_each(modes_.size(), SumChanges<T>{modes_.data(), field_.components,
                                                         draws_.data(), sums_.accumulator()});
  return sums_.take_sums(communicator_).front();
}

template class ForcedModes<float>;
template class ForcedModes<double>;

}  // namespace whorl::solvers
