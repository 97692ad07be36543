#include "solvers/src/model/equations.hpp"

#include <algorithm>
#include <utility>

namespace whorl::solvers {

int Equations::add_term(const NonlinearTerm& term) {
  nonlinear_terms.push_back(term);
  return std::exchange(field_counts.to_modes, field_counts.to_modes + term.products);
}

std::vector<NonlinearTerm> Equations::own_terms() const {
  std::vector<NonlinearTerm> terms;
  std::vector<int> places;  // of each product among those that are kept
  int kept = 0;
  for (NonlinearTerm term : nonlinear_terms) {
    for (int n = 0; n < term.products; ++n) places.push_back(term.is_extra ? 0 : kept++);
    if (term.is_extra) continue;
    if (term.adds_to) term.adds_to = places.at(*term.adds_to);
    terms.push_back(term);
  }
  return terms;
}

int Equations::add_medium(const Medium& medium) {
  const auto same = std::ranges::find(media, medium.shared_as, &Medium::shared_as);
  if (!medium.shared_as.empty() && same != media.end())
    return static_cast<int>(same - media.begin());
  media.push_back(medium);
  return static_cast<int>(media.size()) - 1;
}

}  // namespace whorl::solvers
