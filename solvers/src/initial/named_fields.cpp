#include "solvers/src/initial/named_fields.hpp"

#include <cmath>
#include <map>
#include <stdexcept>

#include "options/src/expression/formula.hpp"
#include "solvers/src/model/counter_rng.hpp"

namespace whorl::solvers {
namespace {

using Value = std::complex<double>;

/// Returns the mode number of the block's `wavenumber` along an axis. The default is the mode whose
/// wavenumber is nearest to one.
Index read_mode_number(DeckBlock& block, const Domain& domain, int axis) {
  const bool given = block.has("wavenumber");
  const double k = given ? block.number("wavenumber", 1) : 1;
  const double periods = k / domain.wavenumber(axis, 1);
  const Index m = std::llround(std::clamp(periods, 1.0, 1e15));
  if (given && std::abs(periods - static_cast<double>(m)) > 1e-6 * periods) {
    block.fail("wavenumber",
               fmt::format("does not fit the box along {}; the nearest that does is {:g}",
                           "xyz"[axis], domain.wavenumber(axis, m)));
  }
  return m;
}

/// (sin x cos y cos z, -cos x sin y cos z, 0)
PrescribedField taylor_green(DeckBlock& block, const Domain& domain) {
  const bool in_3d = domain.dimensions() == 3;
  const ModeNumber m{read_mode_number(block, domain, 0), read_mode_number(block, domain, 1),
                     in_3d ? read_mode_number(block, domain, 2) : 0};
  const double share = block.number("amplitude", 1) / (in_3d ? 8 : 4);
  PrescribedField prescribed;
  for (const int z_sign : in_3d ? std::vector{1, -1} : std::vector{1}) {
    for (const int y_sign : {1, -1}) {
      prescribed.modes.push_back(
          {{m[0], y_sign * m[1], z_sign * m[2]}, {Value(0, -share), Value(0, y_sign * share)}});
    }
  }
  return prescribed;
}

/// Adds a wave along one axis, which has `value` at its positive wavenumber.
void add_wave(PrescribedField& prescribed, int axis, Index m, std::array<Value, 3> value) {
  ModeNumber number{};
  number[axis] = m;
  prescribed.modes.push_back({number, value});
  number[axis] = -m;
  if (axis > 0)
    prescribed.modes.push_back({number, {conj(value[0]), conj(value[1]), conj(value[2])}});
}

/// (A sin z + C cos y, B sin x + A cos z, C sin y + B cos x)
PrescribedField abc(DeckBlock& block, const Domain& domain) {
  if (domain.dimensions() < 3) block.fail("kind", "is abc, which needs a 3D grid");
  const double amplitude = block.number("amplitude", 1);
  const std::vector<double> coefficients = block.numbers("coefficients", {1, 1, 1});
  PrescribedField prescribed;
  for (int axis = 0; axis < 3; ++axis) {
    const double half = amplitude * coefficients[(axis + 1) % 3] / 2;
    std::array<Value, 3> value{};
    value[(axis + 1) % 3] = {0, -half};
    value[(axis + 2) % 3] = half;
    if (half != 0) add_wave(prescribed, axis, read_mode_number(block, domain, axis), value);
  }
  if (prescribed.empty()) block.fail("coefficients", "must not all be zero");
  return prescribed;
}

/// (sin y, 0, 0)
PrescribedField kolmogorov(DeckBlock& block, const Domain& domain) {
  PrescribedField prescribed;
  add_wave(prescribed, 1, read_mode_number(block, domain, 1),
           {Value(0, -block.number("amplitude", 1) / 2)});
  return prescribed;
}

// The two layers of Bell, Colella and Glaz (1989), with a cosine in place of their kinked distance.
PrescribedField shear_layer(DeckBlock& block, const Field& field, const Domain& domain) {
  const double amplitude = block.number("amplitude", 1);
  const double k = domain.wavenumber(1, 1);
  const double thickness = block.number("thickness", domain.length[1] / 30);
  std::vector<std::string> texts(field.components, "0");
  texts[0] = fmt::format("{} * tanh(-cos({} * y) / {} / {})", amplitude, k, k, thickness);
  if (field.components > 1) {
    texts[1] = fmt::format("{} * {} * sin({} * x)", amplitude, block.number("perturbation", 0.05),
                           domain.wavenumber(0, 1));
  }
  PrescribedField prescribed;
  for (const std::string& text : texts) prescribed.formulas.emplace_back(text, 3);
  return prescribed;
}

/// The built-in fields are defined in coordinates, but the phases of modes refer to the box's lower
/// corner.
void shift_to_corner(PrescribedField& prescribed, const Domain& domain) {
  for (PrescribedField::Mode& mode : prescribed.modes) {
    double phase = 0;
    for (int axis = 0; axis < 3; ++axis) {
      phase += domain.wavenumber(axis, mode.number[axis]) *
               std::fmod(domain.origin[axis], domain.period(axis));
    }
    for (Value& value : mode.value) value *= std::polar(1.0, phase);
  }
}

/// Returns the stored modes between walls, if the waves have the field's symmetry about them.
std::optional<PrescribedField> as_wall_modes(PrescribedField waves, const Field& field,
                                             const Domain& domain) {
  shift_to_corner(waves, domain);
  std::map<ModeNumber, ModeValue> spectrum;
  for (const auto& [m, value] : waves.modes) {
    spectrum[m] = value;
    spectrum[{-m[0], -m[1], -m[2]}] = {conj(value[0]), conj(value[1]), conj(value[2])};
  }
  PrescribedField prescribed;
  for (const auto& [number, value] : spectrum) {
    double images = 1;
    bool is_stored = true;
    for (int axis = 0; axis < 3; ++axis) {
      is_stored = is_stored && (number[axis] >= 0 || !domain.grid.is_one_sided(axis));
      if (number[axis] != 0 && domain.grid.is_one_sided(axis) &&
          (axis > 0 || domain.grid.has_walls(0)))
        images *= 2;
      if (!domain.grid.has_walls(axis)) continue;
      ModeNumber mirrored = number;
      mirrored[axis] = -number[axis];
      ModeValue misfit = spectrum.contains(mirrored) ? spectrum.at(mirrored) : ModeValue{};
      for (int c = 0; c < 3; ++c)
        misfit[c] -= field.parity(c).is_odd(axis, 0) ? -value[c] : value[c];
      if (field.parity().is_shifted(axis) || mean_square(misfit) > 1e-28 * mean_square(value))
        return std::nullopt;
    }
    const double gain = std::sqrt(images);
    if (is_stored)
      prescribed.modes.push_back({number, {gain * value[0], gain * value[1], gain * value[2]}});
  }
  return prescribed;
}

/// Any other waves are sampled at the points.
PrescribedField as_formulas(const PrescribedField& waves, const Field& field,
                            const Domain& domain) {
  PrescribedField prescribed;
  for (int c = 0; c < field.components; ++c) {
    std::string text = "0";
    for (const PrescribedField::Mode& mode : waves.modes) {
      const Wavevector<double> k = domain.wavevector(mode.number);
      const Value value = (mode.number[0] == 0 ? 1.0 : 2.0) * mode.value[c];
      std::string phase = fmt::format("({})*x + ({})*y", k.x, k.y);
      if (domain.dimensions() == 3) phase += fmt::format(" + ({})*z", k.z);
      if (value.real() != 0) text += fmt::format(" + ({})*cos({})", value.real(), phase);
      if (value.imag() != 0) text += fmt::format(" - ({})*sin({})", value.imag(), phase);
    }
    prescribed.formulas.emplace_back(text, 3);
  }
  return prescribed;
}

void require_retained(const DeckBlock& block, const PrescribedField& prescribed,
                      const fft::Grid& grid) {
  for (const PrescribedField::Mode& mode : prescribed.modes) {
    if (grid.keeps(mode.number)) continue;
    std::string problem = "a mode outside the sphere that the grid keeps";
    for (int axis = 2; axis >= 0; --axis) {
      if (std::abs(mode.number[axis]) <= grid.highest_mode(axis)) continue;
      problem = fmt::format("mode {} along {}, but that axis keeps modes only up to {}",
                            std::abs(mode.number[axis]), "xyz"[axis], grid.highest_mode(axis));
    }
    block.settings().fail("grid.points",
                          fmt::format("'{}' has {}; give it more points", block.key(), problem));
  }
}

}  // namespace

PrescribedField read_named_field(DeckBlock& block, const std::string& kind, const Field& field,
                                 const Domain& domain) {
  if (domain.dimensions() == 1)
    block.fail("kind", fmt::format("is {}, which a 1D grid cannot have", kind));
  if (kind == "shear_layer") return shear_layer(block, field, domain);
  if (field.components == 1)
    block.fail("kind", fmt::format("is {}, which a scalar cannot be", kind));
  PrescribedField prescribed = kind == "abc"          ? abc(block, domain)
                               : kind == "kolmogorov" ? kolmogorov(block, domain)
                                                      : taylor_green(block, domain);
  require_retained(block, prescribed, domain.grid);
  if (domain.grid.has_walls())
    return as_wall_modes(prescribed, field, domain)
        .value_or(as_formulas(prescribed, field, domain));
  shift_to_corner(prescribed, domain);
  return prescribed;
}

PrescribedField read_formulas(const options::Settings& settings, const std::string& key,
                              const Field& field, const Domain& domain) {
  PrescribedField prescribed{.key = key};
  const auto texts = settings.list<std::string>(key);
  for (const std::string& text : texts) {
    const auto parts =
        options::Formula::parts_of(text, domain.dimensions(), settings.definitions());
    const bool is_whole_vector = parts.rank == 1 && texts.size() == 1 && field.is_vector &&
                                 std::ssize(parts.real) == field.components;
    if (parts.is_complex || (parts.rank > 0 && !is_whole_vector)) {
      settings.fail(
          key,
          fmt::format("'{}' has the formula '{}', which is {}, but it needs a real {}", key, text,
                      parts.type, field.is_vector && texts.size() == 1 ? "vector" : "scalar"));
    }
    prescribed.formulas.insert(prescribed.formulas.end(), parts.real.begin(), parts.real.end());
  }
  if (std::ssize(prescribed.formulas) != field.components) {
    settings.fail(key,
                  fmt::format("'{}' needs {}, but has {}", key,
                              field.components == 1
                                  ? "one formula"
                                  : fmt::format("{} formulas, one for each axis", field.components),
                              texts.size()));
  }
  return prescribed;
}

Band read_band(DeckBlock& block, Band default_value, const Domain& domain) {
  const std::vector<double> ends =
      block.numbers("band", {default_value.lowest, default_value.highest});
  const Band band{ends[0], ends[1]};
  if (band.lowest > band.highest) block.fail("band", "must go from low to high");
  bool has_modes = false;
  band.for_each_mode(domain, [&](const ModeNumber& /*mode*/) {
    has_modes = true;
    return false;
  });
  if (!has_modes) {
    block.fail(
        "band",
        fmt::format("has no modes: no wavenumber that the grid keeps lies between {:g} and {:g}; "
                    "they start at {:g} and reach {:g} along the axes",
                    band.lowest, band.highest, domain.shell_width(), domain.kmax()));
  }
  return band;
}

}  // namespace whorl::solvers
