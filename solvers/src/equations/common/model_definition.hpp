// What the file of an equation set provides, and the headers that all such files use.
#pragma once

#include <array>
#include <cmath>
#include <string>

#include "options/src/option.hpp"
#include "options/src/settings.hpp"
#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/deck/medium_options.hpp"
#include "solvers/src/deck/vectors.hpp"
#include "solvers/src/loops/common_kernels.hpp"
#include "solvers/src/loops/operators.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// The kind of products that a model forms at the grid points. It decides what `grid.dealias: auto`
/// means.
enum class Products {
  none,
  with_media,  ///< of a field and a medium; they stay aliased, which keeps the operator symmetric
  of_fields,   ///< they are dealiased by the two-thirds rule, or to a higher degree
  typed,       ///< whatever the deck's equations turn out to have
};

/// An equation set: its name in `physics.model`, its deck keys, and how to build its Model.
struct ModelDefinition {
  std::string name;
  options::OptionTable options;
  /// Adds the fields, terms and diagnostics to a model that has its domain. It may write defaults
  /// back to the settings. The initial fields are read afterwards.
  void (*build)(options::Settings&, Model&);
  Products (*products)(const options::Settings&) = [](const options::Settings&) {
    return Products::of_fields;
  };
};

/// Throws DeckError unless the grid has `fewest` or `most` dimensions, which differ by one at most.
inline void require_dimensions(int fewest, int most, const options::Settings& settings,
                               const Domain& domain) {
  if (domain.dimensions() >= fewest && domain.dimensions() <= most) return;
  constexpr std::array kWords{"one", "two", "three"};
  const std::string either = fewest == most ? "" : std::string(kWords.at(fewest - 1)) + " or ";
  settings.fail("grid.points", settings.text("physics.model") + " needs " + either +
                                   kWords.at(most - 1) + (most == 1 ? " entry" : " entries") +
                                   " in 'grid.points'");
}

}  // namespace whorl::solvers
