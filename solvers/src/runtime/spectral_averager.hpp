// Computes spectral averages: volume means that are sums over the modes. It works on one column
// group at a time, so it can join whichever column sweep already has the state in cache.
#pragma once

#include <cmath>
#include <utility>

#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

template <Real T>
class SpectralAverager {
 public:
  SpectralAverager(const Workspace<T>& workspace, std::vector<SpectralAverage> averages)
      : workspace_(workspace),
        averages_(std::move(averages)),
        ids_(all_ids(averages_)),
        sums_(workspace.execution_space(), workspace.wavenumbers, std::ssize(ids_)) {}

  /// Adds the state's modes in one column group.
  void add_column(const ColumnGroup<T>& group) {
    add_column(group, [](const BlockFields<T>& tile) { return tile.state; });
  }

  /// Adds the modes of the view `fields_of(BlockFields)` in place of the state's.
  template <class FieldsOf>
  void add_column(const ColumnGroup<T>& group, const FieldsOf& fields_of) {
    workspace_.for_each_block(
        group, [&](const BlockFields<T>& tile) { add_block(tile, fields_of(tile)); });
    end_column(group);
  }

  // For fields that exist only in a block's scratch: add each block, and then end the column group.
  void add_block(const BlockFields<T>& tile, ColumnView<T> fields) {
    Index first = 0;
    for (const SpectralAverage& average : averages_) {
      average.loop.in<T>()(tile.block.of(average.field.parity()),
                           fields.from_field(average.field.first), sums_.target(tile.block, first));
      first += std::ssize(average.means);
    }
  }
  void end_column(const ColumnGroup<T>& group) { sums_.end_column(group); }

  /// Collective. Call it after the sweep. Returns the results in the order of the averages and
  /// their names, and resets them.
  std::vector<double> take_sums() { return sums_.take(workspace_.communicator); }
  /// Collective. The same as take_sums(), with the results by name.
  Means take_means() {
    const std::vector<double> totals = take_sums();
    Means means(workspace_.model.diagnostics.mean_names.size());
    for (std::size_t s = 0; s < ids_.size(); ++s) means.add(ids_[s], totals[s]);
    return means;
  }

 private:
  static std::vector<MeanId> all_ids(const std::vector<SpectralAverage>& averages) {
    std::vector<MeanId> ids;
    for (const SpectralAverage& average : averages)
      ids.insert(ids.end(), average.means.begin(), average.means.end());
    return ids;
  }

  const Workspace<T>& workspace_;
  std::vector<SpectralAverage> averages_;
  std::vector<MeanId> ids_;
  exec::ModeSums<T> sums_;
};

/// d(energy)/dt without the forcing.
inline double unforced_rate(const Budget& budget, const Means& means) {
  double rate = 0;
  for (const MeanId mean : budget.gains) rate += means[mean];
  for (const MeanId mean : budget.losses) rate -= means[mean];
  return rate;
}

/// Adds to `after` how well the budget closes over a step.
inline void close_budget(const Model& model, bool random_force, const Means& before, double dt,
                         Means& after) {
  const Budget& budget = model.audit_rules.budget.value();
  double rate = 0;
  double turnover = 0;
  for (const Means* end : {&before, &std::as_const(after)}) {
    rate += end->injection + unforced_rate(budget, *end);
    turnover += std::abs(end->injection);
    for (const MeanId mean : budget.gains) turnover += std::abs((*end)[mean]);
    for (const MeanId mean : budget.losses) turnover += std::abs((*end)[mean]);
  }
  after.step.budget_residual = (after[budget.energy] - before[budget.energy]) / dt - rate / 2;
  after.step.budget_turnover = turnover / 2;
  // That mean errs most where the terms bend within a step, as they do from rest. The jumps of a
  // random force do not count, since they are allowed for exactly.
  const double change = std::abs(unforced_rate(budget, after) - unforced_rate(budget, before)) +
                        (random_force ? 0 : std::abs(after.injection - before.injection));
  // An accurate step can span the whole decay of a damped mode, and the mean then errs by half.
  after.step.budget_slack = change / (budget.lags || model.time_scheme.accuracy ? 2 : 4);
}

}  // namespace whorl::solvers
