#include "solvers/src/initial/initial_state.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "options/src/expression/formula.hpp"
#include "solvers/src/chebyshev/column_loops.hpp"
#include "solvers/src/initial/initial_flow.hpp"
#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/model/counter_rng.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/model/lattice.hpp"
#include "solvers/src/model/position_in_box.hpp"
#include "solvers/src/runtime/spectral_averager.hpp"
#include "solvers/src/runtime/terms.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
void add_value(Modes<T> modes, const Field& field, double factor, const ModeValue& value) {
  for (int c = 0; c < field.components; ++c)
    modes.add(field.first + c, narrow<T>(factor * value[c]));
}

/// The range of the values that one thread has sampled, and its first invalid point.
struct Samples {
  Interval range{HUGE_VAL, -HUGE_VAL};
  /// The first point at which a value is not finite, counting with x fastest.
  double first_bad_point = HUGE_VAL;
};

double number_of_point(const fft::Grid& grid, const std::array<Index, 3>& point) {
  return static_cast<double>((point[2] * grid.points(1) + point[1]) * grid.points(0) + point[0]);
}

/// Returns the value minus the lift, or zero if they differ only by rounding.
double without_lift(double value, double lift) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  return std::abs(value - lift) <= kRounding * std::abs(lift) ? 0 : value - lift;
}

/// Sets the tile to the formulas minus the lift, and returns the sum of those squares. Adds the
/// formulas' own values to `samples`.
template <Real T>
double sample(std::vector<options::Formula>& formulas, const Lift& lift, const Domain& domain,
              const fft::PointTile<T>& tile, Samples& samples) {
  double squares = 0;
  Samples seen = samples;
  for (std::size_t c = 0; c < formulas.size(); ++c) {
    T* const values = tile.outputs + c * tile.stride;
    std::fill_n(values, tile.size(), T{0});
    tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
      std::array<double, 3> offsets{};
      for (int axis = 0; axis < 3; ++axis) offsets[axis] = domain.offset(axis, point[axis]);
      const double value = formulas[c](domain.coordinates_at(offsets));
      if (!(std::abs(value) <= std::numeric_limits<T>::max())) {
        seen.first_bad_point = std::min(seen.first_bad_point, number_of_point(domain.grid, point));
        return;
      }
      const double rest = lift.is_zero() ? value : without_lift(value, lift(offsets));
      values[i] = static_cast<T>(rest);
      squares += rest * rest;
      seen.range = {std::min(seen.range.lowest, value), std::max(seen.range.highest, value)};
    });
  }
  samples = seen;
  return squares;
}

/// Adds a prescribed field to the state. Returns the mean square of its samples if it has formulas,
/// and otherwise zero.
template <Real T>
double add_prescribed_field(Workspace<T>& workspace, const std::string& key, const Field& field,
                            const PrescribedField& prescribed, Interval& range) {
  for (const PrescribedField::Mode& mode : prescribed.modes) {
    if (const std::optional<fft::ModePlace> at = workspace.state->find(mode.number))
      add_value(PackLane<T>{at->pack, at->lane}.in(workspace.state->column(at->column)), field, 1,
                mode.value);
  }
  if (prescribed.formulas.empty()) return 0;
  const double given = sample_formulas(workspace, key, field, prescribed.formulas, &range);
  workspace.sweep({.to_modes = field.components, .exact = true}, [&](const BlockFields<T>& tile) {
    for (int c = 0; c < field.components; ++c)
      std::copy_n(tile.arriving.field(c), tile.block.packs, tile.state.field(field.first + c));
  });
  return given;
}

template <Real T>
void draw_random(Workspace<T>& workspace, const Field& field, const RandomField& random,
                 const fft::ModeStore<T>& store) {
  const Domain& domain = workspace.model.domain;
  const CounterRng rng(workspace.model.seed, random.stream);
  const Field drawn = random.is_solenoidal ? field : field.component(0);
  const std::vector<double> counts = modes_in_shells(domain, drawn, random.shells.size());
  workspace.sweep({}, [&](const BlockFields<T>& tile) {
    workspace.wavenumbers.for_each_retained(tile.block, [&](ModeNumber number, PackLane<T> at) {
      const std::size_t shell =
          shell_of(domain.wavevector(number, field.parity()).squared(), domain.shell_width());
      if (shell >= counts.size() || random.shells[shell] == 0 || counts[shell] == 0) return;
      for (int axis = 0; axis < 3; ++axis) {
        if (2 * number[axis] == domain.grid.period(axis)) return;  // a Nyquist mode is real
      }
      if (share_between_walls(domain, drawn, number) == 0) return;
      ModeValue value = rng.gaussian(domain, drawn, number, 0);
      // The random numbers of other steps give independent components.
      for (int c = 1; c < field.components && !random.is_solenoidal; ++c)
        value[c] = rng.gaussian(domain, field.component(c), number, c)[0];
      const double weight = modes_behind(domain.grid, number) / domain.grid.multiplicity(number[0]);
      if (mean_square(value) == 0) return;
      add_value(at.in(block_view(store, tile.block)), field,
                std::sqrt(weight * random.shells[shell] / counts[shell] / mean_square(value)),
                value);
    });
  });
}

/// Calls `visit(equations, group, values)` for the Chebyshev series of a field, which `store` holds
/// from `first` on.
template <Real T, class Visit>
void change_series(Workspace<T>& workspace, const Field& field, const fft::ModeStore<T>& store,
                   int first, const Visit& visit) {
  const Equations& equations = workspace.model.equations;
  const ChebyshevAxis across = workspace.model.domain.chebyshev().value();
  const auto number = std::ranges::find(equations.fields, field.name, &Field::name);
  workspace.sweep({}, [&](const BlockFields<T>& tile) {
    for_each_lane_group(across, tile.block, [&](const LaneGroup& group) {
      const GroupView<T> values(block_view(store, tile.block).from_field(first), field.components,
                                across.modes, group);
      visit(*equations.columns[number - equations.fields.begin()], group, values.rows());
      values.write_back();
    });
  });
}

// On a Chebyshev axis the field is drawn as a series of cosines, is tapered so as to meet the
// conditions, and is then scaled back to its mean square.
template <Real T>
void add_random(Workspace<T>& workspace, const Field& field, RandomField random) {
  const std::optional<ChebyshevAxis> across = workspace.model.domain.chebyshev();
  if (!across) return draw_random(workspace, field, random, *workspace.state);
  const ModeStorePtr<T> drawn = workspace.allocate(field.components);
  const Field alone{field.name, field.components, 0};
  random.is_solenoidal = false;
  draw_random(workspace, alone, random, *drawn);
  change_series(workspace, field, *drawn, 0,
                [](const ColumnEquations& equations, const LaneGroup& group, Rows values) {
                  equations.taper(group, values);
                });
  SpectralAverager<T> averager(workspace,
                               {{alone, {MeanId{}}, mean_square_loop(*across, field.components)}});
  workspace.sweep_columns({}, [&](const ColumnGroup<T>& column) {
    averager.add_column(column,
                        [&](const BlockFields<T>& tile) { return block_view(*drawn, tile.block); });
  });
  const double wanted = std::accumulate(random.shells.begin(), random.shells.end(), 0.0);
  const double factor = std::sqrt(ratio_or_zero(wanted, averager.take_sums().front()));
  workspace.sweep({}, [&](const BlockFields<T>& tile) {
    const ColumnView<T> state = tile.state.from_field(field.first);
    combine<T>(tile.block, field.components, state, {1, state},
               {factor, block_view(*drawn, tile.block)});
  });
}

template <Real T>
double mean_square_of(Workspace<T>& workspace, const Field& field) {
  std::vector<double> by_thread(workspace.threads);
  workspace.sweep_columns({}, [&](const ColumnGroup<T>& tile) {
    const exec::Multiplicities weights = workspace.wavenumbers.multiplicities(tile.column);
    const ColumnView<T> state = workspace.state->column(tile.column).from_field(field.first);
    double sum = 0;
    for (int c = 0; c < field.components; ++c) {
      for (Index pack = 0; pack < state.stride; ++pack) {
        for (int lane = 0; lane < kLanes<T>; ++lane)
          sum += weights[pack][lane] * norm(PackLane<T>{pack, lane}.in(state)[c]);
      }
    }
    by_thread[tile.thread] += sum;
  });
  return workspace.communicator.sum(std::reduce(by_thread.begin(), by_thread.end()));
}

}  // namespace

template <Real T>
double sample_formulas(Workspace<T>& workspace, const std::string& key, const Field& field,
                       const std::vector<options::Formula>& formulas, Interval* range) {
  const Domain& domain = workspace.model.domain;
  std::vector<std::vector<options::Formula>> by_thread(workspace.threads, formulas);
  ReproducibleReduction squares = ReproducibleReduction::of_sums({workspace.threads}, 1);
  std::vector<Samples> samples(workspace.threads);
  workspace.communicator.together([&] {
    workspace.pipeline.sweep_planes(
        {.to_modes = static_cast<int>(formulas.size()), .exact = true, .parities = field.parities},
        [&](const fft::PointTile<T>& tile) {
          squares.accumulator().add(
              tile.thread, 0,
              sample(by_thread[tile.thread], field.lift, domain, tile, samples[tile.thread]));
        });
  });
  Samples all;
  for (const Samples& seen : samples) {
    all.first_bad_point = std::min(all.first_bad_point, seen.first_bad_point);
    all.range = {std::min(all.range.lowest, seen.range.lowest),
                 std::max(all.range.highest, seen.range.highest)};
  }
  // The message names the same point on any ranks and threads.
  if (const double bad = workspace.communicator.min(all.first_bad_point); bad < HUGE_VAL) {
    const auto position =
        position_in_box(domain, domain.grid.all_points(), static_cast<Index>(bad));
    throw BadValue(key, "is not finite at " + domain.describe_point(position));
  }
  if (range != nullptr)
    *range = {workspace.communicator.min(all.range.lowest),
              workspace.communicator.max(all.range.highest)};
  return squares.take_sums(workspace.communicator).front() / domain.grid.total_points();
}

template <Real T>
InitialReport add_initial_fields(Workspace<T>& workspace) {
  InitialReport report;
  std::map<std::string, double> given;  // the mean square of each field before truncation
  for (const Field& field : workspace.model.equations.fields)
    given[field.name] = mean_square_of(workspace, field);
  const auto note_if_mostly_lost = [&](const Field& field) {
    if (mean_square_of(workspace, field) < given.at(field.name) / 10)
      report.mostly_lost.push_back(field.name);
  };
  for (const auto& [field, prescribed, random, noise, curl_of, key] : workspace.model.initial) {
    // If a file gave the vorticity, it is stored in the velocity's place.
    if (curl_of) given[field.name] = std::exchange(given.at(curl_of->name), 0);
    const bool formulas_alone =
        !prescribed.formulas.empty() && given.at(field.name) == 0 && !random && !noise;
    if (workspace.model.domain.grid.has_chebyshev() && prescribed.empty() &&
        given.at(field.name) == 0 && (random || noise)) {
      change_series(workspace, field, *workspace.state, field.first,
                    [](const ColumnEquations& equations, const LaneGroup& group, Rows values) {
                      equations.add_profile(group, values);
                    });
    }
    Interval range;
    given.at(field.name) += add_prescribed_field(workspace, key, field, prescribed, range);
    if (formulas_alone) report.ranges[field.name] = range;
    if (random) add_random(workspace, field, *random);
    if (noise) add_random(workspace, field, *noise);
    if (!curl_of) continue;
    note_if_mostly_lost(field);
    std::ranges::copy(invert_curl(workspace, *curl_of), std::back_inserter(report.warnings));
  }
  workspace.sweep(
      {}, [&](const BlockFields<T>& tile) { constrain(workspace.model, tile.block, tile.state); });
  for (const Field& field : workspace.model.equations.fields) note_if_mostly_lost(field);
  impose_held_mean(workspace);
  return report;
}

template double sample_formulas(Workspace<float>&, const std::string&, const Field&,
                                const std::vector<options::Formula>&, Interval*);
template double sample_formulas(Workspace<double>&, const std::string&, const Field&,
                                const std::vector<options::Formula>&, Interval*);
template InitialReport add_initial_fields(Workspace<float>&);
template InitialReport add_initial_fields(Workspace<double>&);

}  // namespace whorl::solvers
