#include "solvers/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "initial_state.hpp"
#include "runge_kutta.hpp"
#include "stepper.hpp"

namespace whorl::solvers {
namespace {

// Beside the stages, initial fields and output go through the pipeline, one field at a time.
fft::PipelineOptions with_capacity(fft::PipelineOptions options, const Model& model) {
  options.capacity = model.traffic;
  for (const Observable& observable : model.observables) {
    options.capacity.to_points = std::max(options.capacity.to_points, observable.components);
  }
  for (const Field& field : model.fields) {
    options.capacity.to_modes = std::max(options.capacity.to_modes, field.components);
  }
  return options;
}

template <Real T>
Footprint footprint_in(const Model& model, const fft::PipelineOptions& options, int ranks,
                       int rank) {
  const fft::Slabs slabs(model.domain.grid, ranks, kLanes<T>);
  return {
      fft::Pipeline<T>::bytes(slabs, rank, options) +
          Stepper<T>::registers(model) * fft::ModeArray<T>::bytes(slabs, rank, model.components),
      fft::Pipeline<T>::chunks(slabs, options), slabs.point_box(rank), slabs.mode_box(rank)};
}

template <Real T>
class SolverIn final : public Solver {
 public:
  SolverIn(Model model, const fft::PipelineOptions& options, const fft::Communicator& communicator)
      : model_(std::move(model)),
        communicator_(communicator),
        threads_(options.threads),
        pipeline_(communicator, model_.domain.grid, options),
        stepper_(model_, pipeline_, communicator, threads_) {}

  void start() override {
    for (const InitialField& initial : model_.initial) {
      set_initial_field(initial, model_.domain, communicator_, threads_, pipeline_,
                        stepper_.state_to_change());
    }
    stepper_.constrain_state();
  }

  void step(double dt) override { stepper_.step(dt); }
  const std::vector<double>& statistics() override { return stepper_.statistics(); }
  SweepSeconds seconds() const override { return stepper_.seconds(); }

  double stable_dt() override {
    if (!model_.carrier) return std::numeric_limits<double>::infinity();
    prepare_points(*model_.carrier);
    const Domain& domain = model_.domain;
    std::array<double, 3> highest_k{};
    for (int axis = 0; axis < 3; ++axis) {
      highest_k[axis] = domain.wavenumber(axis, domain.grid.highest_mode(axis));
    }
    std::vector<double> fastest(threads_);
    pipeline_.visit_points(prepared_components_, pipeline_.slabs().plane_partition().whole,
                           [&](const fft::PointTile<T>& tile) {
                             double in_tile = fastest[tile.thread];
                             for (Index i = 0; i < tile.size(); ++i) {
                               double frequency = 0;
                               for (int c = 0; c < prepared_components_; ++c) {
                                 frequency +=
                                     highest_k[c] * std::abs(tile.inputs[c * tile.stride + i]);
                               }
                               in_tile = std::max(in_tile, frequency);
                             }
                             fastest[tile.thread] = in_tile;
                           });
    return RungeKutta4::kStabilityLimit / communicator_.max(std::ranges::max(fastest));
  }

  void prepare_points(const std::string& name) override {
    const Observable& observable = model_.observable(name);
    stepper_.send_to_points(observable);
    prepared_components_ = observable.components;
  }

  void read_points(const fft::Box& box, std::span<double> dense) override {
    const int components = prepared_components_;
    const fft::Range planes = box[model_.domain.grid.column_axis()];
    pipeline_.visit_points(components, planes, [&](const fft::PointTile<T>& tile) {
      tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
        Index at = 0;
        for (int axis = 2; axis >= 0; --axis) {
          if (!box[axis].contains(point[axis])) return;
          at = at * box[axis].size() + point[axis] - box[axis].begin;
        }
        for (int c = 0; c < components; ++c) {
          dense[at * components + c] = tile.inputs[c * tile.stride + i];
        }
      });
    });
  }

  void read_modes(int component, const fft::Box& box,
                  std::span<std::complex<double>> dense) const override {
    stepper_.state().read(component, box, dense);
  }

  void write_modes(int component, const fft::Box& box,
                   std::span<const std::complex<double>> dense) override {
    stepper_.state_to_change().write(component, box, dense);
  }

 private:
  Model model_;
  fft::Communicator communicator_;
  int threads_;
  fft::Pipeline<T> pipeline_;
  Stepper<T> stepper_;
  int prepared_components_ = 0;
};

}  // namespace

Footprint footprint(const Model& model, const SolverOptions& options, int ranks, int rank) {
  const fft::PipelineOptions pipeline = with_capacity(options.pipeline, model);
  return options.single_precision ? footprint_in<float>(model, pipeline, ranks, rank)
                                  : footprint_in<double>(model, pipeline, ranks, rank);
}

std::unique_ptr<Solver> Solver::create(const Model& model, const SolverOptions& options,
                                       const fft::Communicator& communicator) {
  const fft::PipelineOptions pipeline = with_capacity(options.pipeline, model);
  if (options.single_precision)
    return std::make_unique<SolverIn<float>>(model, pipeline, communicator);
  return std::make_unique<SolverIn<double>>(model, pipeline, communicator);
}

}  // namespace whorl::solvers
