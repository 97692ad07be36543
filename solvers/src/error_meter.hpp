// Sums the estimate of a step's error, and the size of the new state, for each field.
#pragma once

#include "meter.hpp"
#include "solvers/solver.hpp"

namespace whorl::solvers {

/// The sums are exact, so steps that follow from them are the same on any ranks and threads.
template <Real T>
class ErrorMeter {
 public:
  explicit ErrorMeter(const Workspace<T>& space);

  /// The view holds the error of all components, and then their new values.
  void add_stretch(const StretchTile<T>& tile, ColumnView<T> errors_and_values) {
    meter_.add_stretch(tile, errors_and_values);
  }
  void end_column(const Column<T>& column) { meter_.end_column(column); }

  /// Collective, once every column has been added.
  std::vector<FieldError> take_errors();

 private:
  Meter<T> meter_;
};

}  // namespace whorl::solvers
