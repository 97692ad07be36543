#include "solvers/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "initial_state.hpp"
#include "runge_kutta.hpp"
#include "stepper.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
class SolverIn final : public Solver {
 public:
  SolverIn(Model model, const fft::Plan& plan, const fft::Communicator& communicator)
      : model_(std::move(model)),
        communicator_(communicator),
        threads_(plan.execution().threads),
        pipeline_(communicator, plan),
        stepper_(model_, pipeline_, communicator, threads_) {}

  std::vector<std::string> start() override {
    std::map<std::string, double> given;  // mean squares
    for (const Field& field : model_.fields) given[field.name] = stepper_.mean_square(field);
    for (const InitialField& initial : model_.initial) {
      given[initial.field.name] = set_initial_field(initial, model_.domain, communicator_, threads_,
                                                    pipeline_, stepper_.state_to_change());
    }
    stepper_.constrain_state();
    std::vector<std::string> mostly_lost;
    for (const Field& field : model_.fields) {
      if (stepper_.mean_square(field) < given[field.name] / 10) mostly_lost.push_back(field.name);
    }
    return mostly_lost;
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
    pipeline_.visit_points(prepared_components_, pipeline_.decomposition().plane_partition().whole,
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

fft::Plan make_plan(const Model& model, bool single_precision, const fft::Execution& execution,
                    const fft::Cluster& cluster) {
  fft::Traffic capacity = model.traffic;
  for (const Observable& observable : model.observables)
    capacity.to_points = std::max(capacity.to_points, observable.components);
  for (const Field& field : model.fields)
    capacity.to_modes = std::max(capacity.to_modes, field.components);
  return {model.domain.grid, single_precision ? kLanes<float> : kLanes<double>, capacity, execution,
          cluster};
}

std::vector<fft::RankLoad> step_loads(const Model& model, const fft::Plan& plan) {
  const fft::Decomposition& decomposition = plan.decomposition();
  const Index column_bytes = decomposition.column_length() * model.components * fft::kPackBytes;
  std::vector<fft::RankLoad> loads = plan.loads(model.traffic, RungeKutta4::kStages);
  for (int rank = 0; rank < std::ssize(loads); ++rank) {
    loads[rank].memory +=
        static_cast<double>(registers(model) * decomposition.columns(rank) * column_bytes);
  }
  return loads;
}

std::unique_ptr<Solver> Solver::create(const Model& model, const fft::Plan& plan,
                                       const fft::Communicator& communicator) {
  if (plan.single_precision()) return std::make_unique<SolverIn<float>>(model, plan, communicator);
  return std::make_unique<SolverIn<double>>(model, plan, communicator);
}

}  // namespace whorl::solvers
