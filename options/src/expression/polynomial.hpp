// Polynomials with real coefficients, in unknowns that are identified by numbers.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace whorl::expression {

/// A product of unknowns in rising order, each repeated as often as its power.
using Monomial = std::vector<int>;

/// Throws std::invalid_argument above Polynomial::kHighestDegree.
void require_degree(std::size_t degree);

Monomial times(const Monomial& a, const Monomial& b);
/// Returns nothing unless `divisor` divides `monomial`.
std::optional<Monomial> divided(const Monomial& monomial, const Monomial& divisor);

/// It holds no zero coefficient. Its arithmetic throws std::invalid_argument beyond the limits.
class Polynomial {
 public:
  static constexpr std::size_t kMostTerms = 2000;
  static constexpr std::size_t kHighestDegree = 64;

  Polynomial() = default;
  explicit Polynomial(double coefficient, const Monomial& monomial = {}) {
    add(coefficient, monomial);
  }
  static Polynomial unknown(int number) { return Polynomial(1, {number}); }

  /// A sum that cancels to within rounding is taken to be zero.
  void add(double coefficient, const Monomial& monomial);
  void add(double factor, const Polynomial& other);

  const std::map<Monomial, double>& terms() const { return terms_; }
  bool is_zero() const { return terms_.empty(); }
  bool is_constant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
  double coefficient(const Monomial& monomial) const;
  /// Whether the two are equal to within rounding.
  bool matches(const Polynomial& other) const;

  bool operator==(const Polynomial&) const = default;
  bool operator<(const Polynomial& other) const { return terms_ < other.terms_; }

 private:
  std::map<Monomial, double> terms_;
};

Polynomial operator*(const Polynomial& a, const Polynomial& b);
Polynomial operator*(double factor, const Polynomial& polynomial);

}  // namespace whorl::expression
