#include "stepper.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "runge_kutta.hpp"

namespace whorl::solvers {
namespace {

template <class Work>
void add_time(double& seconds, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

template <Real T>
Stepper<T>::Stepper(const Model& model, fft::Pipeline<T>& pipeline,
                    const fft::Communicator& communicator, int threads)
    : model_(model),
      pipeline_(pipeline),
      communicator_(communicator),
      wavenumbers_(model.domain, pipeline.decomposition(), communicator.rank()),
      scratch_(threads),
      statistics_(model.statistics.size()) {
  communicator.together([&] {
    const fft::Decomposition& decomposition = pipeline.decomposition();
    state_.emplace(decomposition, communicator.rank(), model.components);
    if (!model.is_linear()) sum_.emplace(decomposition, communicator.rank(), model.components);
    column_sums_.resize(decomposition.columns(communicator.rank()) * statistics_.size());
    constexpr Index kStride = Wavenumbers<T>::kStretch;
    for (Scratch& scratch : scratch_) {
      scratch.packs = fft::Buffer<T>((2 * model.components + 1) * kStride);
      scratch.tendency = {scratch.packs.data(), kStride};
      scratch.staged = scratch.tendency.from_field(model.components);
      scratch.decay = reinterpret_cast<T*>(scratch.staged.field(model.components));
      // The spare room keeps other threads' sums off these cache lines.
      scratch.sums.resize((statistics_.size() + 2) * kLanes<T>);
    }
  });
}

template <Real T>
fft::ModeArray<T>& Stepper<T>::state_to_change() {
  statistics_current_ = inputs_in_pipeline_ = false;
  return *state_;
}

template <Real T>
void Stepper<T>::step(double dt) {
  if (model_.is_linear()) {
    add_time(seconds_.columns, [&] { step_linear(dt); });
  } else {
    if (!inputs_in_pipeline_) add_time(seconds_.columns, [&] { send_inputs(); });
    [&]<int... Stages>(std::integer_sequence<int, Stages...>) {
      ((add_time(seconds_.planes, [&] { multiply(); }),
        add_time(seconds_.columns, [&] { finish_stage<Stages>(dt); })),
       ...);
    }
    (std::make_integer_sequence<int, RungeKutta4::kStages>());
  }
  total_statistics();
}

template <Real T>
void Stepper<T>::step_linear(double dt) {
  pipeline_.sweep_columns({}, [&](const fft::ColumnTile<T>& tile) {
    T* const decay = scratch_[tile.thread].decay;
    wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
      for (const Field& field : model_.fields) {
        compute_decay(stretch, field, dt, decay);
        for (int c = field.first; c < field.first + field.components; ++c) {
          const ColumnView<T> state = state_->column(tile.column).from_mode(first).from_field(c);
          for_each_mode(stretch, [=](Wavevector<T> /*k*/, Index pack, int lane) {
            const Modes<T> mode = modes_at(state, pack, lane);
            mode.set(0, decay[pack * kLanes<T> + lane] * mode[0]);
          });
        }
      }
    });
    measure_column(tile);
  });
}

template <Real T>
void Stepper<T>::send_inputs() {
  pipeline_.sweep_columns(
      {.to_points = model_.traffic.to_points}, [&](const fft::ColumnTile<T>& tile) {
        wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
          compute_inputs(stretch, state_->column(tile.column).from_mode(first),
                         tile.leaving.from_mode(first));
        });
      });
  inputs_in_pipeline_ = true;
}

template <Real T>
void Stepper<T>::multiply() {
  pipeline_.sweep_planes(model_.traffic, [&](const fft::PointTile<T>& tile) {
    for (const Model::NonlinearTerm& term : model_.nonlinear_terms) {
      term.multiply.in<T>()(tile.size(), {tile.inputs, tile.stride},
                            {tile.outputs + term.first_product * tile.stride, tile.stride});
    }
  });
}

template <Real T>
template <int Stage>
void Stepper<T>::finish_stage(double dt) {
  const auto update = [&](const fft::ColumnTile<T>& tile) {
    const Scratch& scratch = scratch_[tile.thread];
    wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
      compute_tendency(stretch, tile.arriving.from_mode(first), scratch.tendency);
      for (const Field& field : model_.fields) {
        if (RungeKutta4::uses_decay(Stage)) {
          compute_decay(stretch, field, dt * RungeKutta4::kDecayFraction, scratch.decay);
        }
        for (int c = field.first; c < field.first + field.components; ++c) {
          const ColumnView<T> tendency = scratch.tendency.from_field(c);
          const ColumnView<T> staged = scratch.staged.from_field(c);
          const ColumnView<T> state = state_->column(tile.column).from_mode(first).from_field(c);
          const ColumnView<T> sum = sum_->column(tile.column).from_mode(first).from_field(c);
          const T* const decay = scratch.decay;
          for_each_mode(stretch,
                        [=, h = static_cast<T>(dt)](Wavevector<T> /*k*/, Index pack, int lane) {
                          const Complex<T> next = RungeKutta4::advance<Stage>(
                              h, decay[pack * kLanes<T> + lane], modes_at(tendency, pack, lane)[0],
                              modes_at(state, pack, lane), modes_at(sum, pack, lane));
                          modes_at(staged, pack, lane).set(0, next);
                        });
        }
      }
      compute_inputs(stretch, scratch.staged, tile.leaving.from_mode(first));
    });
    if (Stage + 1 == RungeKutta4::kStages) measure_column(tile);
  };
  const std::array<const fft::ModeArray<T>*, 2> used{&*state_, &*sum_};
  pipeline_.sweep_columns(model_.traffic, update, used);
}

template <Real T>
void Stepper<T>::compute_inputs(const Stretch<T>& stretch, ColumnView<T> value,
                                ColumnView<T> leaving) const {
  for (const Observable& input : model_.inputs) {
    input.compute.in<T>()(stretch, value.from_field(input.source.first), leaving);
    leaving = leaving.from_field(input.components);
  }
}

template <Real T>
void Stepper<T>::compute_tendency(const Stretch<T>& stretch, ColumnView<T> products,
                                  ColumnView<T> tendency) const {
  std::fill_n(tendency.data, model_.components * tendency.stride, fft::Pack<T>{});
  for (const Model::NonlinearTerm& term : model_.nonlinear_terms) {
    term.add_tendency.in<T>()(stretch, products.from_field(term.first_product),
                              tendency.from_field(term.field.first));
  }
  constrain(stretch, tendency);
}

template <Real T>
void Stepper<T>::constrain(const Stretch<T>& stretch, ColumnView<T> values) const {
  for (const Model::Constraint& constraint : model_.constraints) {
    const ColumnView<T> field = values.from_field(constraint.field.first);
    constraint.loop.in<T>()(stretch, field, field);
  }
}

// Computed afresh at each stage: that costs less than fetching a table from memory would.
template <Real T>
void Stepper<T>::compute_decay(const Stretch<T>& stretch, const Field& field, double time,
                               T* decay) const {
  const std::span<T> exponents(decay, stretch.packs * kLanes<T>);
  std::ranges::fill(exponents, T{0});
  for (const Model::Rate& rate : model_.rates) {
    if (rate.field.first == field.first) rate.loop.in<T>()(stretch, static_cast<T>(time), decay);
  }
  fft::exponentiate(exponents);
}

template <Real T>
void Stepper<T>::measure_column(const fft::ColumnTile<T>& tile) {
  double* const sums = scratch_[tile.thread].sums.data();
  std::fill_n(sums, statistics_.size() * kLanes<T>, 0.0);
  wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
    const ColumnView<T> state = state_->column(tile.column).from_mode(first);
    for (const Model::Measure& measure : model_.measures) {
      measure.loop.in<T>()(stretch, state.from_field(measure.field.first),
                           sums + measure.first_statistic * kLanes<T>);
    }
  });
  const double* const weights = wavenumbers_.multiplicity(tile.column);
  for (std::size_t s = 0; s < statistics_.size(); ++s) {
    column_sums_[tile.column * statistics_.size() + s] =
        std::inner_product(weights, weights + kLanes<T>, sums + s * kLanes<T>, 0.0);
  }
}

template <Real T>
void Stepper<T>::total_statistics() {
  std::ranges::fill(statistics_, 0.0);
  for (std::size_t first = 0; first < column_sums_.size(); first += statistics_.size()) {
    for (std::size_t s = 0; s < statistics_.size(); ++s) statistics_[s] += column_sums_[first + s];
  }
  communicator_.sum(statistics_);
  statistics_current_ = true;
}

template <Real T>
const std::vector<double>& Stepper<T>::statistics() {
  if (!statistics_current_) {
    pipeline_.sweep_columns({}, [&](const fft::ColumnTile<T>& tile) { measure_column(tile); });
    total_statistics();
  }
  return statistics_;
}

template <Real T>
void Stepper<T>::constrain_state() {
  const fft::ModeArray<T>& state = state_to_change();
  pipeline_.sweep_columns({}, [&](const fft::ColumnTile<T>& tile) {
    wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
      constrain(stretch, state.column(tile.column).from_mode(first));
    });
  });
}

template <Real T>
double Stepper<T>::mean_square(const Field& field) {
  std::vector<double> by_thread(scratch_.size());
  pipeline_.sweep_columns({}, [&](const fft::ColumnTile<T>& tile) {
    const double* const weights = wavenumbers_.multiplicity(tile.column);
    const ColumnView<T> state = state_->column(tile.column).from_field(field.first);
    double sum = 0;
    for (Index pack = 0; pack < field.components * state.stride; ++pack) {
      for (int lane = 0; lane < kLanes<T>; ++lane)
        sum += weights[lane] * norm(modes_at(state, pack, lane)[0]);
    }
    by_thread[tile.thread] += sum;
  });
  return communicator_.sum(std::reduce(by_thread.begin(), by_thread.end()));
}

template <Real T>
void Stepper<T>::send_to_points(const Observable& observable) {
  inputs_in_pipeline_ = false;
  pipeline_.sweep_columns(
      {.to_points = observable.components, .exact = true}, [&](const fft::ColumnTile<T>& tile) {
        const ColumnView<T> source =
            state_->column(tile.column).from_field(observable.source.first);
        wavenumbers_.along(tile.column, [&](const Stretch<T>& stretch, Index first) {
          observable.compute.in<T>()(stretch, source.from_mode(first),
                                     tile.leaving.from_mode(first));
        });
      });
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace whorl::solvers
