#include "solvers/src/stepping/error_estimator.hpp"

#include "solvers/src/chebyshev/column_loops.hpp"
#include "solvers/src/loops/common_kernels.hpp"
#include "solvers/src/loops/mode_loops.hpp"

namespace whorl::solvers {
namespace {

/// The squares of the error and of the size, for each of the three parts of a FieldError.
constexpr int kErrorSums = 6;

/// The squares are formed in double precision, where no choice of units makes them overflow.
template <int Components>
struct SquaredErrors {
  int values;  ///< the offset from a component's error to its value
  NearCutoff near_cutoff;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    double error = 0;
    double size = 0;
    WHORL_UNROLLED
    for (int c = 0; c < Components; ++c) {
      error += norm(Complex<double>{modes[c].re, modes[c].im});
      size += norm(Complex<double>{modes[values + c].re, modes[values + c].im});
    }
    const double in_mean = 1 - unless_mean(k);
    const double in_tail = near_cutoff(k) ? 1 : 0;
    sums[0] += in_mean * error;
    sums[1] += in_mean * size;
    sums[2] += (1 - in_mean) * error;
    sums[3] += (1 - in_mean) * size;
    sums[4] += in_tail * error;
    sums[5] += in_tail * size;
  }
};

std::vector<SpectralAverage> error_sums(const Model& model) {
  const NearCutoff cutoff{model.domain.inverse_cutoff_in_kernels()};
  const std::array loops{sum_loop(SquaredErrors<1>{model.equations.components, cutoff}),
                         sum_loop(SquaredErrors<2>{model.equations.components, cutoff}),
                         sum_loop(SquaredErrors<3>{model.equations.components, cutoff})};
  std::vector<SpectralAverage> averages;
  for (const Field& field : model.equations.fields)
    averages.push_back({field, std::vector<MeanId>(kErrorSums), loops.at(field.components - 1)});
  if (!model.domain.grid.has_chebyshev() || !model.diagnostics.flow_means) return averages;
  for (const Field& field : model.equations.fields) {
    averages.push_back({field, std::vector<MeanId>(2),
                        perturbation_squares_loop(field.components, model.equations.components)});
  }
  return averages;
}

}  // namespace

template <Real T>
ErrorEstimator<T>::ErrorEstimator(Workspace<T>& workspace)
    : workspace_(workspace), averager_(workspace, error_sums(workspace.model)) {}

template <Real T>
void ErrorEstimator<T>::add_distance_from(const fft::ModeStore<T>& other, double factor) {
  const int fields = workspace_.model.equations.components;
  const auto compare = [&](const BlockFields<T>& tile) {
    const ColumnView<T> scratch = workspace_.zeros(tile.thread);
    combine<T>(tile.block, fields, scratch, {factor, tile.state},
               {-factor, block_view(other, tile.block)});
    copy_modes(tile.block, fields, tile.state, scratch.from_field(fields));
    add_block(tile, scratch);
  };
  const auto along_column = [&](const ColumnGroup<T>& column) {
    workspace_.for_each_block(column, compare);
    end_column(column);
  };
  workspace_.sweep_columns({}, along_column, {{&other}});
}

template <Real T>
std::vector<FieldError> ErrorEstimator<T>::take_errors() {
  std::vector<double> sums = averager_.take_sums();
  // Either part of a complex field passes through zero as the phase turns, so they count as one.
  for (const ComplexField& field : workspace_.model.equations.complex_fields) {
    for (std::size_t i = field.real_part * kErrorSums; i < (field.real_part + 1) * kErrorSums; ++i)
      sums[i] = sums[i + kErrorSums] += sums[i];
  }
  const auto part = [&](std::size_t i) {
    return FieldError::Part{std::sqrt(sums[i]), std::sqrt(sums[i + 1])};
  };
  std::vector<FieldError> errors;
  std::size_t first = 0;
  for (; errors.size() < workspace_.model.equations.fields.size(); first += kErrorSums)
    errors.push_back({part(first), part(first + 2), part(first + 4)});
  for (std::size_t n = 0; first < sums.size(); ++n, first += 2)
    errors[n].perturbation = part(first);
  return errors;
}

template <Real T>
void ErrorEstimator<T>::find_changes(const fft::ModeStore<T>& start,
                                     std::vector<FieldError>& errors) {
  add_distance_from(start, 1);
  const std::vector<FieldError> changes = take_errors();
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i].mean.change = changes[i].mean.error;
    errors[i].fluctuation.change = changes[i].fluctuation.error;
  }
}

template class ErrorEstimator<float>;
template class ErrorEstimator<double>;

}  // namespace whorl::solvers
