// Formats time averages for the log. whorl_post's plot/_numbers.py follows the same rules.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/averages/time_averages.hpp"

namespace whorl::app {
namespace {

/// The size against which rounding errors in a column are measured: that of the terms which cancel
/// in it. It is zero for a column in which nothing cancels.
double natural_scale(const std::string& name, const Averages& averages, double rounding) {
  const auto mean = [&](const std::string& column) {
    const auto found = std::ranges::find(averages.quantities, column, &Averages::Quantity::name);
    return found == averages.quantities.end() ? 0 : std::abs(found->mean);
  };
  const auto before = [&](const char* suffix) { return name.substr(0, name.rfind(suffix)); };
  const double speed = std::sqrt(2 * mean("energy"));
  const double vorticity = std::sqrt(2 * mean("enstrophy"));
  if (name == "skewness") return 1;
  if (name == "divergence") return vorticity;
  if (name == "helicity") return speed * vorticity;
  if (name == "cross_helicity") return speed * std::sqrt(2 * mean("magnetic_energy"));
  if (name == "magnetic_helicity") return 2 * mean("magnetic_energy") * mean("integral_scale");
  if (name == "budget_residual") return mean("dissipation");
  if (name.starts_with("mean_velocity_")) return speed;
  if (name.ends_with("_mean")) return std::sqrt(mean(before("_mean") + "_variance"));
  if (name.ends_with("_variance"))
    return rounding * std::pow(mean(before("_variance") + "_mean"), 2);
  if (name.find("_flux_") != std::string::npos)
    return speed * std::sqrt(mean(before("_flux_") + "_variance"));
  return 0;
}

int decimal_exponent(double value) {
  return static_cast<int>(std::floor(std::log10(std::abs(value))));
}

/// Rounds the error to two digits and the mean to the same decimal place. An error that would not
/// show in six digits of the mean is left out.
std::string with_error_bar(double mean, double error) {
  constexpr int kWidth = 11;
  if (!std::isnormal(error) || error < 1e-6 * std::abs(mean))
    return fmt::format("{:>{}.6g}", mean, kWidth);
  const int place = decimal_exponent(error) - 1;
  const double unit = std::pow(10.0, place);
  const bool is_plain = place >= -7 && place <= 0;
  const auto format = [&](double value) {
    const double units = std::round(value / unit);
    if (units == 0) return std::string("0");
    return is_plain ? fmt::format("{:.{}f}", units * unit, -place)
                    : fmt::format("{:.{}e}", units * unit, decimal_exponent(units));
  };
  return fmt::format("{:>{}} +- {}", format(mean), kWidth, format(error));
}

}  // namespace

std::string describe(const Averages& averages) {
  const double rounding = averages.single_precision ? 1e-6 : 1e-13;
  std::string text = fmt::format("Averages from t = {:g} to {:g}", averages.from, averages.to);
  text += averages.stationary ? ", where the run is stationary:"
                              : fmt::format(
                                    "; the run is not yet stationary ({}), so run it for longer "
                                    "before you trust them:",
                                    averages.reason);
  for (const Averages::Quantity& quantity : averages.quantities) {
    const double size = std::max(std::abs(quantity.mean), quantity.error);
    const bool is_noise =
        size > 0 && size < rounding * natural_scale(quantity.name, averages, rounding);
    text +=
        fmt::format("\n  {:<20} {}{}", quantity.name,
                    is_noise ? with_error_bar(0, 0) : with_error_bar(quantity.mean, quantity.error),
                    is_noise ? " to within rounding" : "");
  }
  if (averages.gap_until) {
    text += fmt::format("\nThey leave out all before t = {:g}, where statistics.csv lacks rows.",
                        *averages.gap_until);
  }
  return text;
}

}  // namespace whorl::app
