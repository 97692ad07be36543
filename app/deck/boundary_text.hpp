// Spells the conditions of `boundaries` in one way, for reports and for comparing decks.
#pragma once

#include <string>

#include "options/src/settings.hpp"

namespace whorl::app {

/// Whether a key gives the conditions of one field along one axis, as "boundaries.T.y" does.
bool is_boundary_key(const std::string& key);

/// Returns the shortest YAML for such a key, such as "no_flux" or "[1, {gradient: 2}]". A model
/// must have been built from the settings. Not collective.
std::string describe_boundary(const options::Settings& settings, const std::string& key);

}  // namespace whorl::app
