// The one routine that evaluates nonlinear terms. Time steps, implicit solves, diagnostics and
// physical averages all use it. On its own it takes three sweeps:
//
//     send_inputs()       column sweep   fields -> modes of the inputs, transformed towards points
//     form_products()     plane sweep    inputs at the grid points -> products, transformed back
//     receive_products()  column sweep   modes of the products -> tendency
//
// A Runge-Kutta stage fuses its third sweep with the first sweep of the next stage.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/runtime/phase_shift.hpp"
#include "solvers/src/runtime/terms.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// The terms that a TermEvaluator evaluates. It refers to a model, which must outlive it.
struct TermSet {
  /// All of the model's terms as a time step evaluates them.
  static TermSet of_step(const Model& model);
  /// Terms that read the model's inputs. Nothing is sent lossily.
  static TermSet of(const Model& model, std::span<const NonlinearTerm> terms);
  /// The values that a physical average takes the means of. Nothing is sent lossily.
  static TermSet of(const PhysicalAverage& average);

  /// How many fields a plane sweep transforms each way.
  fft::FieldCounts field_counts() const;

  std::span<const Observable> inputs;
  std::vector<NonlinearTerm> terms;
  std::span<const TransformPair> input_transform_pairs{};  ///< see Equations
  bool lossless = true;                                    ///< whether to bypass a lossy transport
  /// Whether each product is formed on two grids, half a cell apart, and averaged. The inputs and
  /// products of the shifted grid follow those of the unshifted one in the pipeline.
  bool on_two_grids = false;
};

/// The sweeps are collective. The functions of one tile are for use within them.
template <Real T>
class TermEvaluator {
 public:
  TermEvaluator(Workspace<T>& workspace, TermSet set);

  /// Shifts the inputs that are written from now on by so many grid cells. Their products are
  /// shifted back on arrival, and multiplied by `weight`.
  void set_phase_shift(const std::array<double, 3>& cells, T weight = 1);
  /// Multiplies the inputs that are written from now on by `scale`.
  void set_input_scale(double scale) { input_scale_ = scale; }

  /// Runs all three sweeps on the state, and calls `visit(tile, tendency)` for each tile. With no
  /// terms, only the last sweep runs, and the tendency is zero.
  template <class Visit>
  void evaluate(const Visit& visit, const SweepArrays<T>& uses = {}) {
    send_inputs();
    form_products();
    receive_products([&](const BlockFields<T>& tile) { visit(tile, tendency(tile)); },
                     [](const ColumnGroup<T>& /*column*/) {}, uses);
  }

  /// The first sweep, with the inputs of the state.
  void send_inputs();
  /// The first sweep, with the inputs of the fields that `fields_of(tile)` returns.
  template <class FieldsOf>
  void send_inputs(const FieldsOf& fields_of, const SweepArrays<T>& uses = {}) {
    workspace_.sweep(
        {.to_points = counts_.to_points, .exact = counts_.exact, .parities = input_parities_},
        [&](const BlockFields<T>& tile) { write_inputs(tile, fields_of(tile)); }, uses);
  }

  /// The second sweep.
  void form_products();
  /// The second sweep, with a function that calls multiply() and does more at the same points.
  void form_products(const std::function<void(const PointFields<T>&)>& at_points);

  /// The third sweep. It calls `visit(tile)`, with the modes of the products in `tile.arriving`,
  /// and `end_column(column)` after the last tile of each column. With `sends_inputs` it is also
  /// the first sweep of the next evaluation, and `visit` must call write_inputs().
  template <class Visit, class EndColumn>
  void receive_products(const Visit& visit, const EndColumn& end_column,
                        const SweepArrays<T>& uses = {}, bool sends_inputs = false) {
    const auto receive = [&](const BlockFields<T>& tile) {
      undo_phase_shift(tile);
      visit(tile);
    };
    workspace_.sweep_columns(
        {sends_inputs ? counts_.to_points : 0, counts_.to_modes, counts_.exact, input_parities_},
        [&](const ColumnGroup<T>& column) {
          workspace_.for_each_block(column, receive);
          end_column(column);
        },
        uses);
  }

  /// Sets `tile.leaving` to the inputs of `fields`, which holds all components of the state. If
  /// the inputs begin with the fields themselves, `fields` may be `tile.leaving`.
  void write_inputs(const BlockFields<T>& tile, ColumnView<T> fields) const {
    if (fields.data == tile.leaving.data) {
      const Equations& equations = workspace_.model.equations;
      compute_inputs(set_.inputs.subspan(equations.fields.size()), tile.block, fields,
                     tile.leaving.from_field(equations.components));
    } else {
      compute_inputs(set_.inputs, tile.block, fields, tile.leaving);
    }
    if (input_scale_ != 1)
      scale_modes(tile.block, inputs_, static_cast<T>(input_scale_), tile.leaving);
    if (!input_shift_) return;
    input_shift_->forward(tile.block, inputs_, tile.leaving,
                          tile.leaving.from_field(set_.on_two_grids ? inputs_ : 0));
  }

  /// Forms the products at some points. On the unshifted grid it leaves out the first `skipped`
  /// terms, whose products the caller has set.
  void multiply(const PointFields<T>& run, std::size_t skipped = 0) const {
    compute_products<T>(set_.terms, run, {}, skipped);
    if (set_.on_two_grids) compute_products<T>(set_.terms, run, {inputs_, products_});
  }

  /// Returns the sum of all terms but the first `skipped`, for all components, before any
  /// constraint. It lies in the thread's scratch space.
  ColumnView<T> tendency(const BlockFields<T>& tile, std::size_t skipped = 0) const {
    const std::span<const NonlinearTerm> terms = set_.terms;
    const ColumnView<T> sum = workspace_.zeros(tile.thread);
    add_nonlinear_terms(terms.subspan(skipped), tile.block,
                        tile.arriving.from_field(count_products(terms.first(skipped))), sum);
    return sum;
  }

  std::span<const NonlinearTerm> terms() const { return set_.terms; }

 private:
  void undo_phase_shift(const BlockFields<T>& tile) const {
    if (!product_shift_) return;
    if (set_.on_two_grids) {
      product_shift_->average(tile.block, products_, tile.arriving.from_field(products_),
                              tile.arriving);
    } else {
      product_shift_->back(tile.block, products_, tile.arriving, weight_);
    }
  }

  Workspace<T>& workspace_;
  TermSet set_;
  fft::FieldCounts counts_;
  std::vector<Parity> input_parities_, product_parities_;  ///< empty without walls
  int inputs_;    ///< the number of input components on one grid
  int products_;  ///< the number of products on one grid
  /// A fused sweep receives products with one shift while it writes inputs with the next.
  std::shared_ptr<const PhaseShift<T>> input_shift_, product_shift_;
  T weight_ = 1;
  double input_scale_ = 1;
};

/// Collective. Evaluates some terms on the state for a diagnostic, and calls
/// `visit(tile, tendency)` with the tendency of all components before the constraint. A model with
/// phase shifts is evaluated on two grids in turn, which cancels the aliasing error. Each tile is
/// then visited twice, and the two tendencies add up. With no terms, nothing is visited.
template <Real T>
void evaluate_terms(Workspace<T>& workspace, std::span<const NonlinearTerm> terms,
                    const std::function<void(const BlockFields<T>&, ColumnView<T>)>& visit,
                    const SweepArrays<T>& uses = {});

}  // namespace whorl::solvers
