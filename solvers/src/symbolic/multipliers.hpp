// Turns the symbols of Fourier multipliers into loops over modes.
#pragma once

#include <complex>
#include <span>

#include "options/src/expression/symbol.hpp"
#include "solvers/src/expression/multiplier_loop.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// Field `to` of a loop's output gains the symbol times field `from` of its input.
struct Multiplication {
  int to;
  int from;
  Symbol symbol;
  Parity parity{};  ///< that of either field, which tells whether the wavenumbers are shifted
};

/// Returns the symbol as a formula in the wavenumbers, with no odd derivative of a Nyquist mode.
expression::ComplexNode formula_on_grid(Graph& graph, const Domain& domain, const Symbol& symbol);

/// The loop adds to its output, or else sets those fields that some multiplication names. Throws
/// std::length_error as Program::compile() does.
ModeLoop compile_multiplications(Graph& graph, const Domain& domain,
                                 std::span<const Multiplication> multiplications, bool adds);

/// Returns the symbol's value at one wavevector.
std::complex<double> value_of_symbol(Graph& graph, const Symbol& symbol, Wavevector<double> k);

}  // namespace whorl::solvers
