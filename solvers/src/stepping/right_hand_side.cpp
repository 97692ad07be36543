#include "solvers/src/stepping/right_hand_side.hpp"

#include <numeric>

#include "solvers/src/model/counter_rng.hpp"

namespace whorl::solvers {

template <Real T>
RightHandSide<T>::RightHandSide(Workspace<T>& workspace, const ForcingTerm<T>& forcing,
                                SweepTimer<T>& timer)
    : workspace_(workspace),
      model_(workspace.model),
      forcing_(forcing),
      timer_(timer),
      fusion_(KernelFusion::of(model_, workspace.execution_space())),
      terms_(workspace, TermSet::of_step(model_)),
      peaks_(workspace.execution_space(), std::ssize(model_.timestep_rules.speeds) +
                                              std::ssize(model_.timestep_rules.accelerations)) {}

template <Real T>
void RightHandSide<T>::send_first_inputs(Index step) {
  if (pipeline_holds(Prepared::inputs)) return;
  choose_phase_shift(step, kShiftOfFirstStage);
  timer_.columns([&] { terms_.send_inputs(); });
  mark(Prepared::inputs);
}

template <Real T>
PeakRates RightHandSide<T>::form_first_products(Index step) {
  send_first_inputs(step);
  timer_.planes([&] {
    terms_.form_products([this](const PointFields<T>& run) { multiply_and_find_peaks(run); });
  });
  mark(Prepared::products);

  const std::vector<double> peaks = peaks_.take_peaks(workspace_.communicator);
  const auto first_acceleration = peaks.begin() + std::ssize(model_.timestep_rules.speeds);
  return {std::accumulate(peaks.begin(), first_acceleration, 0.0),
          std::accumulate(first_acceleration, peaks.end(), 0.0)};
}

template <Real T>
void RightHandSide<T>::multiply_and_find_peaks(const PointFields<T>& run) {
  const std::size_t merged = fusion_.merged_terms;
  if (merged > 0)
    model_.equations.merged_flow->multiply_and_find_speed.in<T>()(run, peaks_.accumulator());
  terms_.multiply(run, merged);
  auto peak = static_cast<Index>(merged);
  for (const std::span<const PeakLoop> loops :
       {std::span(model_.timestep_rules.speeds).subspan(merged),
        std::span(model_.timestep_rules.accelerations)}) {
    for (const PeakLoop& loop : loops) loop.in<T>()(run, peaks_.accumulator().from(peak++));
  }
}

template <Real T>
void RightHandSide<T>::choose_phase_shift(Index step, RandomShift shift) {
  if (model_.equations.shifts != Shifts::random) return;
  const CounterRng rng(model_.seed, "shifts");
  std::array<double, 3> cells{};
  for (int axis = 0; axis < 3; ++axis)
    cells[axis] = rng.uniform({axis, 0, 0}, step, shift.draw)[0] + (shift.plus_half_cell ? 0.5 : 0);
  terms_.set_phase_shift(cells);
}

template <Real T>
ColumnView<T> RightHandSide<T>::tendency(const BlockFields<T>& tile, ColumnView<T> value) const {
  if (fusion_.only_advection && model_.equations.fields.size() == 1)
    return workspace_.scratch(tile.thread);
  const ColumnView<T> sum = terms_.tendency(tile, fusion_.merged_terms);
  add_couplings(model_, tile.block, value, sum);
  forcing_.add_to(tile.block, sum);
  constrain(model_, tile.block, sum, fusion_.merged_terms);
  return sum;
}

template class RightHandSide<float>;
template class RightHandSide<double>;

}  // namespace whorl::solvers
