// Compares the results that different back ends give for one step.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <vector>

#include "app/simulation/simulation_core.hpp"
#include "whorl/fft.hpp"

namespace whorl::app {

/// Takes single steps of one model from one state, with any back end. All is collective.
/// The plans follow the given one in precision, ranks and streaming.
class StepComparison {
 public:
  /// All modes of each component, on every rank, since the back ends may divide them differently.
  /// After a step, the energy follows if there is one.
  using State = std::vector<std::vector<std::complex<double>>>;

  StepComparison(const solvers::Model& model, double time, const fft::Plan& plan,
                 const fft::Communicator& world)
      : model_(model),
        time_(time),
        job_plan_(plan),
        world_(world),
        box_(model.domain.grid.all_modes()) {
    SimulationCore simulation(model, plan_for(fft::Backend::automatic), world);
    try {
      simulation.start();
      start_ = read(simulation);
    } catch (const solvers::BadValue&) {
      // For example, a force may need a flow to amplify, which only the deck's file would give.
      start_.assign(model.equations.components, State::value_type(fft::volume(box_)));
    }
    disturb();
    fastest_rate_ = at_start(fft::Backend::automatic)->solver().timestep_limits().fastest();
  }

  double fastest_rate() const { return fastest_rate_; }

  /// Returns a copy whose start differs in every mode by as much as a transform would round it.
  StepComparison with_rounding_noise() const {
    const double rounding = job_plan_.single_precision() ? 0x1p-26 : 0x1p-55;
    StepComparison noisy = *this;
    for (const solvers::Field& field : model_.equations.fields) {
      const double size = rounding * largest(start_, field.first, field.first + field.components);
      double phase = 0;
      for (int c = field.first; c < field.first + field.components; ++c) {
        for (std::complex<double>& mode : noisy.start_[c]) {
          phase += 1;
          mode += std::polar(size, phase * phase);
        }
      }
    }
    return noisy;
  }

  State step(fft::Backend backend, double dt) const {
    const std::unique_ptr<SimulationCore> simulation = at_start(backend);
    simulation->step(dt);
    State state = read(*simulation);
    if (model_.audit_rules.budget)
      state.push_back({simulation->solver().means()[model_.audit_rules.budget->energy]});
    return state;
  }

  /// Returns the largest error in any field, relative to that field's largest mode. It is infinite
  /// if the step fails or gives NaN.
  double error_of(fft::Backend backend, double dt, const State& expected) const try {
    const State found = step(backend, dt);
    double worst = 0;
    const auto compare = [&](int first, int end) {
      double error = 0;
      for (int c = first; c < end; ++c) {
        for (std::size_t i = 0; i < expected[c].size(); ++i) {
          const double distance = std::abs(found[c][i] - expected[c][i]);
          error = std::isnan(distance) ? HUGE_VAL : std::max(error, distance);
        }
      }
      const double size = largest(expected, first, end);
      if (error > 0) worst = std::max(worst, std::isfinite(error) ? error / size : error);
    };
    for (const solvers::Field& field : model_.equations.fields)
      compare(field.first, field.first + field.components);
    compare(model_.equations.components, static_cast<int>(expected.size()));
    return worst;
  } catch (const solvers::StepFailed&) {
    return HUGE_VAL;
  }

 private:
  fft::Plan plan_for(fft::Backend backend) const {
    fft::Cluster cluster = job_plan_.cluster();
    cluster.devices.must_stream = job_plan_.streams();
    return solvers::make_plan(model_, job_plan_.single_precision(),
                              {.backend = backend,
                               .process_grid = job_plan_.execution().process_grid,
                               .chunks = 3,
                               .exchange = fft::Exchange::point_to_point},
                              cluster);
  }

  std::unique_ptr<SimulationCore> at_start(fft::Backend backend) const {
    auto simulation = std::make_unique<SimulationCore>(model_, plan_for(backend), world_);
    const fft::Portion own = own_modes(*simulation);
    std::vector<std::complex<double>> part(own.size());
    for (int c = 0; c < model_.equations.components; ++c) {
      own.for_each([&](Index at, auto mode) { part[at] = start_[c][place_of(mode)]; });
      simulation->solver().write_modes(c, own.box, part);
    }
    simulation->solver().set_time(time_);
    return simulation;
  }

  fft::Portion own_modes(const SimulationCore& simulation) const {
    const fft::Box own = simulation.plan().decomposition().mode_box(world_.rank());
    return {own, fft::dense_strides(own)};
  }

  Index place_of(const std::array<Index, 3>& mode) const {
    return (mode[2] * box_[1].end + mode[1]) * box_[0].end + mode[0];
  }

  State read(SimulationCore& simulation) const {
    State state(model_.equations.components, std::vector<std::complex<double>>(fft::volume(box_)));
    const fft::Portion own = own_modes(simulation);
    std::vector<std::complex<double>> part(own.size());
    for (int c = 0; c < model_.equations.components; ++c) {
      simulation.solver().read_modes(c, own.box, part);
      own.for_each([&](Index at, auto mode) { state[c][place_of(mode)] = part[at]; });
      world_.sum(std::span(reinterpret_cast<double*>(state[c].data()), 2 * state[c].size()));
    }
    return state;
  }

  static double largest(const State& state, int first, int end) {
    double size = 0;
    for (int c = first; c < end; ++c) {
      for (const std::complex<double> mode : state[c]) size = std::max(size, std::abs(mode));
    }
    return size;
  }

  /// Returns as much of a change to one stored mode as leaves its component a real field of the
  /// right parity.
  std::complex<double> allowed_part(std::complex<double> change, int component,
                                    const std::array<Index, 3>& mode) const {
    const fft::Grid& grid = model_.domain.grid;
    if (!grid.has_walls()) return change;
    const fft::Parity parity = model_.equations.parities[component];
    if (!grid.uses(mode, parity)) return 0;
    if (!grid.has_real_modes()) return grid.self_conjugate(mode[grid.half_axis()]) ? 0 : change;
    return parity.sines() % 2 == 1 ? std::complex(0.0, change.imag()) : change.real();
  }

  /// Perturbs the start. A state at rest or with a symmetry would leave terms untested, and might
  /// lie exactly on the threshold of a switch. It uses modes at kx = 1, whose conjugates are not
  /// stored unless x has walls.
  void disturb() {
    constexpr Index kReach = 4;
    for (const solvers::Field& field : model_.equations.fields) {
      const double size = largest(start_, field.first, field.first + field.components);
      for (int c = field.first; c < field.first + field.components && box_[0].contains(1); ++c) {
        for (Index z = 0; z < std::min<Index>(box_[2].end, kReach); ++z) {
          for (Index y = 0; y < std::min<Index>(box_[1].end, kReach); ++y) {
            start_[c][place_of({1, y, z})] += allowed_part(
                std::polar((size > 0 ? size : 1) / 100, static_cast<double>(1 + c + 2 * y + 5 * z)),
                c, {1, y, z});
          }
        }
      }
    }
  }

  const solvers::Model& model_;
  double time_;
  const fft::Plan& job_plan_;
  fft::Communicator world_;
  fft::Box box_;
  State start_;
  double fastest_rate_ = 0;
};

}  // namespace whorl::app
