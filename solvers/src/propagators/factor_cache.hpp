// Keeps the integrating factors and the weights of a fourth-order scheme from stage to stage, and
// for as long as the step is unchanged.
//
// On a small grid they would otherwise take up to a fifth of a step. On a large one, computing them
// afresh costs less than fetching them from memory. The results are the same either way.
#pragma once

#include <cmath>
#include <utility>

#include "solvers/src/propagators/integrating_factor.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// The scheme must have four stages, with the same factors in all that use any, and with the same
/// weights in the first three. It is only for the CPU.
template <Real T>
class FactorCache {
 public:
  /// How many components' worth of memory it takes, or zero if the grid is too large for one.
  static int components(const Model& model) {
    constexpr double kMostModes = 1 << 18;
    const auto fields = static_cast<int>(model.equations.fields.size());
    const auto modes = static_cast<double>(fft::volume(model.domain.grid.all_modes()));
    return modes * fields <= kMostModes ? kPacksOfTables * fields : 0;
  }

  /// Collective.
  explicit FactorCache(Workspace<T>& workspace)
      : model_(workspace.model), tables_(workspace.allocate(components(model_))) {}

  /// Call these before the first stage, and after the last.
  void begin_step(double dt) { is_filled_ = std::exchange(filled_for_, NAN) == dt; }
  void end_step(double dt) { filled_for_ = dt; }

  /// Returns the same block, with tables that are kept for the field of this number.
  ModeBlock<T> with_tables(ModeBlock<T> block, int field) const {
    block.tables = reinterpret_cast<T*>(
        tables_->column(block.column).field(kPacksOfTables * field) + kPacksOfTables * block.first);
    return block;
  }

  /// The same as IntegratingFactor::of(), for such a block.
  IntegratingFactor<T> factors(const ModeBlock<T>& block, const Field& field, double time,
                               Index step, std::size_t stage) const {
    if (stage == 0 && !is_filled_)
      return IntegratingFactor<T>::of(model_, block, field, time, step);
    return {{block.table(0), block.table(1)}, IntegratingFactor<T>::untabulated(step).dither};
  }

  exec::WeightTables weights(std::size_t stage) const {
    if (stage == 3) return {ModeBlock<T>::kTables, is_filled_};
    return {.are_filled = is_filled_ || stage > 0};
  }

 private:
  /// A pack holds two tables. A block's usual ones are followed by three for the last stage.
  static constexpr int kPacksOfTables = (ModeBlock<T>::kTables + 3) / 2;

  const Model& model_;
  ModeStorePtr<T> tables_;
  double filled_for_ = NAN;
  bool is_filled_ = false;
};

}  // namespace whorl::solvers
