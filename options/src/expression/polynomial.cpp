#include "options/src/expression/polynomial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <stdexcept>

namespace whorl::expression {

void require_degree(std::size_t degree) {
  if (degree > Polynomial::kHighestDegree) {
    throw std::invalid_argument(fmt::format("it has a power or a derivative of order above {}",
                                            Polynomial::kHighestDegree));
  }
}

Monomial times(const Monomial& a, const Monomial& b) {
  require_degree(a.size() + b.size());
  Monomial product;
  std::ranges::merge(a, b, std::back_inserter(product));
  return product;
}

std::optional<Monomial> divided(const Monomial& monomial, const Monomial& divisor) {
  if (!std::ranges::includes(monomial, divisor)) return std::nullopt;
  Monomial quotient;
  std::ranges::set_difference(monomial, divisor, std::back_inserter(quotient));
  return quotient;
}

void Polynomial::add(double coefficient, const Monomial& monomial) {
  constexpr double kRounding = 2e-15;
  if (!std::isfinite(coefficient))
    throw std::invalid_argument("it has a coefficient that is not finite");
  double& sum = terms_[monomial];
  sum += coefficient;
  if (std::abs(sum) <= kRounding * std::abs(coefficient)) terms_.erase(monomial);
  if (terms_.size() > kMostTerms)
    throw std::invalid_argument(fmt::format("it expands to more than {} terms", kMostTerms));
}

void Polynomial::add(double factor, const Polynomial& other) {
  for (const auto& [monomial, value] : other.terms_) add(factor * value, monomial);
}

double Polynomial::coefficient(const Monomial& monomial) const {
  const auto found = terms_.find(monomial);
  return found == terms_.end() ? 0 : found->second;
}

bool Polynomial::matches(const Polynomial& other) const {
  Polynomial difference = *this;
  difference.add(-1, other);
  return difference.is_zero();
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [first, p] : a.terms()) {
    for (const auto& [second, q] : b.terms()) product.add(p * q, times(first, second));
  }
  return product;
}

Polynomial operator*(double factor, const Polynomial& polynomial) {
  Polynomial product;
  product.add(factor, polynomial);
  return product;
}

}  // namespace whorl::expression
