#include "solvers/src/initial/random_options.hpp"

#include <cmath>
#include <numeric>

#include "options/src/expression/formula.hpp"
#include "solvers/src/initial/named_fields.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/model/lattice.hpp"

namespace whorl::solvers {
namespace {

// A spectrum is normalised over this many shells on any grid, so that the amplitude of a mode does
// not depend on the resolution.
constexpr auto kShells = static_cast<std::size_t>(kMostShells);

using Shape = std::function<double(double k)>;

Shape named_shape(const std::string& name, double peak) {
  if (name == "batchelor" || name == "saffman") {
    // Beyond this many peaks the Gaussian underflows to zero, which is slow to compute.
    constexpr double kReach = 28;
    return [peak, is_saffman = name == "saffman"](double k) {
      if (k / peak > kReach) return 0.0;
      return is_saffman ? std::pow(k / peak, 2) * std::exp(-std::pow(k / peak, 2))
                        : std::pow(k / peak, 4) * std::exp(-2 * std::pow(k / peak, 2));
    };
  }
  if (name != "von_karman") return nullptr;
  return [=](double k) {
    return std::pow(k / peak, 4) / std::pow(1 + 2.4 * std::pow(k / peak, 2), 17.0 / 6);
  };
}

/// Interpolates between the rows by power laws, or linearly next to a zero. Outside the table the
/// spectrum is zero.
Shape tabulated_shape(DeckBlock table) {
  if (!table.is_block()) table.fail("", "names a file that has not been read");
  const std::vector<double> ks = table.numbers("k", {});
  const std::vector<double> es = table.numbers("e", {});
  if (ks.size() != es.size())
    table.fail("", fmt::format("has {} values of k, but {} of e", ks.size(), es.size()));
  if (const auto fall = std::ranges::adjacent_find(ks, std::greater_equal()); fall != ks.end())
    table.fail("k",
               fmt::format("is not sorted: {:g} follows {:g}, but it must rise", fall[1], fall[0]));
  return [=](double k) {
    if (!Band{ks.front(), ks.back()}.contains(k)) return 0.0;
    const auto i = std::upper_bound(ks.begin() + 1, ks.end() - 1, k) - ks.begin();
    if (ks[i - 1] > 0 && es[i - 1] > 0 && es[i] > 0)
      return es[i - 1] *
             std::pow(es[i] / es[i - 1], std::log(k / ks[i - 1]) / std::log(ks[i] / ks[i - 1]));
    return std::lerp(es[i - 1], es[i], std::clamp((k - ks[i - 1]) / (ks[i] - ks[i - 1]), 0.0, 1.0));
  };
}

double sum_from(const std::vector<double>& shells, double first) {
  return std::accumulate(shells.begin() + static_cast<Index>(std::min<double>(first, kShells)),
                         shells.end(), 0.0);
}

/// The walls may leave a field no mode in the lowest shells. Those must not take part of its total.
void clear_empty_shells(std::vector<double>& shells, const Field& field, const Domain& domain) {
  const double lowest = 2 * domain.lowest_isotropic_wavenumber() / domain.shell_width() + 1;
  const std::vector<double> counts =
      modes_in_shells(domain, field, static_cast<std::size_t>(std::min(lowest, kMostShells)));
  for (std::size_t n = 0; n < counts.size(); ++n) shells[n] = counts[n] > 0 ? shells[n] : 0;
}

void keep_reachable(std::vector<double>& shells, const Domain& domain) {
  shells.resize(static_cast<std::size_t>(std::min(kMostShells, count_shells(domain))));
  while (!shells.empty() && shells.back() == 0) shells.pop_back();
}

}  // namespace

RandomField read_random_field(DeckBlock& block, const Field& field, Model& model) {
  const Domain& domain = model.domain;
  const double width = domain.shell_width();
  const bool is_vector = field.components > 1;
  const std::string total = is_vector ? "energy" : "variance";
  const double to_mean_square = is_vector ? 2 : 1;

  const std::string source = block.has("table") ? "table" : "spectrum";
  Shape shape;
  std::optional<options::Formula> typed;
  if (source == "table") {
    shape = tabulated_shape({block.settings(), block.key("table")});
  } else if (const auto text = block.get<std::string>("spectrum", "batchelor");
             named_shape(text, 1)) {
    shape = named_shape(text, block.number("peak", 3 * domain.lowest_isotropic_wavenumber()));
    block.number(total, 1 / to_mean_square);
  } else {
    shape = [&formula = typed.emplace(text, "k", block.settings().definitions())](double k) {
      return formula({k});
    };
  }

  std::vector<double> shells(kShells);
  const bool scaled = block.has(total);
  const double sampled = scaled ? kMostShells : std::min(kMostShells, count_shells(domain));
  for (std::size_t n = 1; static_cast<double>(n) < sampled; ++n) {
    const double k = static_cast<double>(n) * width;
    shells[n] = to_mean_square * width * shape(k);
    if (!(shells[n] >= 0) || std::isinf(shells[n]))
      block.fail(source,
                 fmt::format("is {} at k = {:g}", shells[n] < 0 ? "negative" : "not finite", k));
  }
  if (domain.grid.has_walls() && !domain.grid.has_chebyshev())
    clear_empty_shells(shells, field, domain);
  const double whole = sum_from(shells, 0);
  const double beyond = sum_from(shells, std::round(domain.kmax() / width) + 1);
  if (scaled && whole > 0) {
    if (!(sum_from(shells, kMostShells / 2) < whole / 100))
      block.fail(source,
                 fmt::format("falls too slowly to have a finite {}; cut it off at some k", total));
    const double asked = to_mean_square * block.number(total, 0);
    for (double& shell : shells) shell = shell / whole * asked;
    if (beyond > whole / 20) {
      model.warnings.push_back(
          fmt::format("{:.0f}% of '{}' lies beyond k = {:g}, where the grid cuts the spectrum off",
                      100 * beyond / whole, block.key(total), domain.kmax()));
    }
  }
  keep_reachable(shells, domain);
  if (shells.empty()) {
    block.fail(source, fmt::format("is zero at all of the grid's wavenumbers, {:g} to {:g}; are "
                                   "its units those of the box?",
                                   width, domain.kmax()));
  }
  return {field.name, shells};
}

RandomField read_noise(DeckBlock noise, const Field& field, const Domain& domain) {
  Band band{0, 4 * domain.lowest_isotropic_wavenumber()};
  if (noise.is_block()) band = read_band(noise, band, domain);
  const double rms = noise.settings().number(noise.key(noise.is_block() ? "rms" : ""));

  const auto shell_at = [&](double k) {
    return static_cast<std::size_t>(
        std::min(kMostShells - 1, std::round(k / domain.shell_width())));
  };
  // If the band reaches beyond the grid, the whole root mean square goes into the shells that the
  // grid has.
  std::vector<double> shells =
      modes_in_shells(domain, domain.grid.has_chebyshev() ? field.component(0) : field,
                      shell_at(std::min(band.highest, std::max(domain.kmax(), band.lowest))) + 1);
  std::fill_n(shells.begin(), std::max<std::size_t>(1, shell_at(band.lowest)), 0.0);
  const double modes = std::reduce(shells.begin(), shells.end());
  for (double& shell : shells) shell = rms * rms * ratio_or_zero(shell, modes);
  return {field.name + " noise", shells};
}

}  // namespace whorl::solvers
