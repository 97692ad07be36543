// Reads `grid.basis` and `boundaries`.
#pragma once

#include "options/src/option.hpp"
#include "options/src/settings.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

// These throw DeckError, and are not collective.

options::OptionTable boundary_options();

/// Writes the basis of each axis back to the settings.
fft::Bases read_bases(options::Settings& settings);

/// Sets Model::boundaries. It must come before the fields are added.
void read_boundaries(const options::Settings& settings, Model& model);

/// Once the model has its fields, checks that the conditions suit them, and writes the defaults
/// back to the settings.
void resolve_boundaries(options::Settings& settings, const Model& model);

/// Whether the deck's conditions on a scalar contradict each other along an edge of the box. It can
/// be asked before there is a model.
bool has_contradicting_walls(const options::Settings& settings, const std::string& scalar);

/// Refuses a feature that cannot have walls. `what` names it, and `key` is where it was asked for.
void require_no_walls(const options::Settings& settings, const std::string& key,
                      const std::string& what, const Domain& domain);

/// Refuses a vector with a component across any wall. `reason` ends the message.
void require_along_walls(const options::Settings& settings, const std::string& key,
                         const std::string& reason, const Domain& domain);

/// Refuses any condition on a field but this one. `reason` ends the message.
void require_condition(const options::Settings& settings, const Field& field, WallCondition wanted,
                       const std::string& reason, const Domain& domain);

/// Throws DeckError for a key that a grid with a Chebyshev axis cannot have, or not with its value.
[[noreturn]] void refuse_with_chebyshev(const options::Settings& settings, const std::string& key,
                                        const std::string& remedy);

}  // namespace whorl::solvers
