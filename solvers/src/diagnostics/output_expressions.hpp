// Adds to a model's diagnostics what the deck's output asks for by the name of a field or by an
// expression, and reserves room for it in the plan. The equations stay as they are.
//
// Nothing here is collective. `key` is the deck key that has the name, and errors are DeckErrors.
#pragma once

#include <string>
#include <vector>

#include "options/src/settings.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Makes the pressure an expression if a force pushes against a wall; see wall_pressure.hpp. The
/// model's equations must be complete.
void correct_pressure(const options::Settings& settings, Model& model);

/// Makes sure that the model has observables for a field or a define. Returns their names, which
/// for a complex one are NAME_real and NAME_imag.
std::vector<std::string> add_output_field(const options::Settings& settings, const std::string& key,
                                          const std::string& name, Model& model);

/// Adds the spectrum NAME_variance, unless the model has it already.
void add_output_spectrum(const options::Settings& settings, const std::string& key,
                         const std::string& name, Model& model);

/// Adds a distribution for each real component, unless the model has it already.
void add_output_distributions(const options::Settings& settings, const std::string& key,
                              const std::string& name, Model& model);

/// Each name must be that of a real scalar, or of a component of a vector, such as velocity_x.
void add_joint_distribution(const options::Settings& settings, const std::string& key,
                            const std::string& first, const std::string& second, Model& model);

/// Sets Diagnostics::columns from the keys of a block. They may use each other, and the `earlier`
/// columns, whose values Solver::columns() must then be given.
void add_output_columns(const options::Settings& settings, const std::string& block,
                        const std::vector<std::string>& earlier, Model& model);

// The next two are for a plan that has been made, whose sweeps send at most `most_inputs` fields to
// the grid points. They reserve nothing.

/// Returns the observables of a define, as add_output_field() names them.
std::vector<Observable> observables_of_define(const options::Settings& settings,
                                              const std::string& name, const Model& model,
                                              int most_inputs);

struct TypedObservable {
  /// Its components are the entries of the value. If that is complex, each has two.
  Observable observable;
  int rank;
  bool is_complex;
};
/// Throws std::invalid_argument for a bad expression.
TypedObservable observable_of_text(const options::Settings& settings, const std::string& text,
                                   const Model& model, int most_inputs);

}  // namespace whorl::solvers
