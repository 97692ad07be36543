// Decides from the tail of each field's spectrum whether the grid resolves the field.
#pragma once

#include <string>
#include <vector>

#include "app/audits/audit_record.hpp"
#include "app/audits/formula_audit.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::app {

/// A wall that starts suddenly, or is hotter than the fluid, has a layer that is at first thinner
/// than any grid. On a Chebyshev axis the first steps follow that layer, and are not judged.
bool has_young_wall_layers(const solvers::Model& model, Instant now, double start_time);

/// No function is collective, but the results are the same on all ranks. They are kept in `record`.
class ResolutionAuditor {
 public:
  /// `epsilon` is the relative rounding error of a step.
  ResolutionAuditor(const solvers::Model& model, double epsilon, const FormulaFindings& formulas,
                    AuditRecord& record);

  /// Call it with the state that the job starts from.
  void begin(Instant now, const solvers::Means& means);
  /// Call it after each step. It warns of each field only once.
  std::vector<std::string> after_step(Instant now, const solvers::Means& means);
  /// Returns warnings for the fields that were under-resolved from the start, and still are.
  std::vector<std::string> at_end(const solvers::Means& means) const;
  /// Whether a field varies by more than rounding errors.
  bool has_signal(std::size_t field) const { return last_[field].has_signal; }

 private:
  struct Observation {
    double share = 0;         ///< of the variance that lies in the tail
    bool has_signal = false;  ///< whether the variance is above the rounding noise
    bool too_rough = false;
  };

  Observation observe(std::size_t field, Instant now, const solvers::Means& means);

  const solvers::Model& model_;
  double epsilon_;
  const FormulaFindings& formulas_;
  AuditRecord& record_;
  std::vector<Observation> last_;
};

}  // namespace whorl::app
