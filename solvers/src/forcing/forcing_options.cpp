#include "solvers/src/forcing/forcing_options.hpp"

#include <cmath>

#include "solvers/src/deck/vectors.hpp"
#include "solvers/src/initial/named_fields.hpp"
#include "solvers/src/model/lattice.hpp"

namespace whorl::solvers {

using options::kPositive;
using options::Type;

options::OptionTable forcing_options() {
  return {
      {.key = "physics.forcing",
       .type = Type::formula,
       .list = {2, 3, true},
       .help = "A body force that is added to du/dt. Give a block with 'kind', or a steady force "
               "as one formula in x, y and z for each component, or as one that is a vector."},
      {.key = "physics.forcing.kind",
       .type = Type::word,
       .words = {"constant_power", "constant_energy", "ornstein_uhlenbeck", "kolmogorov", "abc",
                 "taylor_green"},
       .required = true,
       .help = "The type of force. constant_power is proportional to the velocity in a band of "
               "wavenumbers, and injects a set power. constant_energy has the same form, but "
               "injects just enough to keep the initial energy. ornstein_uhlenbeck is a random "
               "force in a band, with a finite correlation time. The others are steady: kolmogorov "
               "is (sin ky, 0, 0), taylor_green is (sin kx cos ky cos kz, -cos kx sin ky cos kz, "
               "0), and abc is (A sin kz + C cos ky, B sin kx + A cos kz, C sin ky + B cos kx)."},
      {.key = "physics.forcing.band",
       .list = {2, 2},
       .bounds = options::kNotNegative,
       .help = "For constant_power, constant_energy and ornstein_uhlenbeck, the lowest and highest "
               "wavenumber |k| that is forced, ends included. The default is 1 to 2.5 times 2 pi / "
               "(shortest side of the box)."},
      {.key = "physics.forcing.power",
       .bounds = kPositive,
       .help = "For constant_power and ornstein_uhlenbeck, the rate of energy injection per unit "
               "mass, in length^2 / time^3. ornstein_uhlenbeck reaches it as the correlation time "
               "goes to zero, and otherwise injects less. The default is 0.1."},
      {.key = "physics.forcing.correlation_time",
       .bounds = kPositive,
       .help = "For ornstein_uhlenbeck, the time over which the random force loses its "
               "correlation. The default is a tenth of the turnover time (power k^2)^(-1/3), where "
               "k is the geometric centre of the band."},
      {.key = "physics.forcing.amplitude",
       .bounds = kPositive,
       .help = "For kolmogorov, taylor_green and abc, the factor that multiplies the force, in "
               "length / time^2. The default is 1."},
      {.key = "physics.forcing.wavenumber",
       .bounds = kPositive,
       .help = "For kolmogorov, taylor_green and abc, the wavenumber k of the force, which must "
               "fit the box. By default each axis takes the multiple of 2 pi / length that is "
               "nearest to 1."},
      {.key = "physics.forcing.coefficients",
       .list = {3, 3},
       .help = "For kind abc, the coefficients A, B and C in the force (A sin kz + C cos ky, B sin "
               "kx + A cos kz, C sin ky + B cos kx). The default is [1, 1, 1]."},
  };
}

std::optional<Forcing> read_forcing(options::Settings& settings, const Field& field,
                                    const Domain& domain) {
  using Kind = Forcing::Kind;
  DeckBlock block(settings, "physics.forcing");
  if (!settings.has(block.key())) return std::nullopt;
  Forcing forcing{field};
  if (!block.is_block()) {
    forcing.prescribed = read_formulas(settings, block.key(), field, domain);
    return forcing;
  }
  const auto kind = block.get<std::string>("kind", "");
  if (kind == "constant_power") forcing.kind = Kind::constant_power;
  if (kind == "constant_energy") forcing.kind = Kind::constant_energy;
  if (kind == "ornstein_uhlenbeck") forcing.kind = Kind::ornstein_uhlenbeck;
  if (forcing.kind == Kind::steady) {
    forcing.prescribed = read_named_field(block, kind, field, domain);
  } else {
    const double k = domain.lowest_isotropic_wavenumber();
    forcing.band = read_band(block, {k, 2.5 * k}, domain);
    bool can_move = false;
    forcing.band.for_each_mode(domain, [&](const ModeNumber& mode) {
      can_move = share_between_walls(domain, field, mode) > 0;
      return !can_move;
    });
    if (!can_move)
      block.fail("band", "has no mode of a flow that stays within the walls; widen it");
    if (forcing.kind != Kind::constant_energy) forcing.power = block.number("power", 0.1);
  }
  if (forcing.kind == Kind::ornstein_uhlenbeck) {
    const double turnover =
        std::pow(forcing.power, -1.0 / 3) * std::pow(forcing.band.centre(domain), -2.0 / 3);
    forcing.correlation_time = block.number("correlation_time", turnover / 10);
  }
  block.finish(kind);
  if (forcing.feeds_back() && !settings.has("initial." + field.name) &&
      !settings.has("initial.vorticity") && !settings.has("initial.from")) {
    block.fail("", fmt::format("amplifies the flow in its band, but the fluid is at rest; give "
                               "'initial.{}', such as {{kind: random}}",
                               field.name));
  }
  return forcing;
}

}  // namespace whorl::solvers
