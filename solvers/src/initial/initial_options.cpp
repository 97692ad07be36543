#include "solvers/src/initial/initial_options.hpp"

#include "options/src/deck_error.hpp"
#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/deck/file_options.hpp"
#include "solvers/src/deck/names.hpp"
#include "solvers/src/deck/vectors.hpp"
#include "solvers/src/initial/complex_options.hpp"
#include "solvers/src/initial/named_fields.hpp"
#include "solvers/src/initial/random_options.hpp"

namespace whorl::solvers {
namespace {

using options::kNotNegative;
using options::kPositive;
using options::Type;

options::OptionTable random_options() {
  constexpr options::ListSize kColumn{2, options::ListSize::kUnlimited};
  return {
      {.key = "initial.*.spectrum",
       .type = Type::formula,
       .words = {"batchelor", "saffman", "von_karman"},
       .help = "For kind random, the energy spectrum E(k), as a name or a formula in k. With q = k "
               "/ peak, batchelor is proportional to q^4 exp(-2 q^2), saffman to q^2 exp(-q^2), "
               "and von_karman to q^4 / (1 + 2.4 q^2)^(17/6). The default is batchelor.",
       .variables = "k"},
      {.key = "initial.*.peak",
       .bounds = kPositive,
       .help = "For kind random with a named spectrum, the wavenumber at which E(k) is highest. "
               "The default is 3 times 2 pi / (shortest side of the box)."},
      {.key = "initial.*.table",
       .type = Type::text,
       .help = "For kind random, a tabulated spectrum in place of 'spectrum'. Give the path, "
               "relative to the deck, of a text file with columns of k and E(k), or a block with "
               "the lists 'k' and 'e'."},
      {.key = "initial.*.table.k",
       .list = kColumn,
       .bounds = kNotNegative,
       .required = true,
       .help = "The wavenumbers of a tabulated spectrum, in increasing order. The spectrum is zero "
               "outside their range."},
      {.key = "initial.*.table.e",
       .list = kColumn,
       .bounds = kNotNegative,
       .required = true,
       .help = "The values E(k) of a tabulated spectrum, one for each wavenumber in table.k."},
      {.key = "initial.*.column",
       .type = Type::integer,
       .bounds = {.lowest = 2},
       .help = "For a spectrum that 'table' reads from a text file, the column that holds E(k), "
               "counted from 1. Column 1 holds k. The default is 2."},
      {.key = "initial.*.energy",
       .bounds = kPositive,
       .help = "For a random vector field u, the energy <u . u> / 2 to which the whole spectrum is "
               "scaled, including any part that the grid cuts off. The default is 0.5 for a named "
               "spectrum. A formula or a table is not scaled by default."},
      {.key = "initial.*.variance",
       .bounds = kPositive,
       .help = "For a random scalar field, the variance to which the whole spectrum is scaled, "
               "including any part that the grid cuts off. The default is 1 for a named spectrum. "
               "A formula or a table is not scaled by default."},
      {.key = "initial.*.noise",
       .bounds = kNotNegative,
       .help = "Adds random noise to this initial field, also if the field comes from a file. Give "
               "the root mean square of the noise, or a block with 'rms' and 'band'."},
      {.key = "initial.*.noise.rms",
       .bounds = kNotNegative,
       .required = true,
       .help = "The root mean square of the noise that is added to this initial field, in the "
               "field's units."},
      {.key = "initial.*.noise.band",
       .list = {2, 2},
       .bounds = kNotNegative,
       .help = "The lowest and highest wavenumber of the noise. All modes in the shells between "
               "them get the same amplitude. The default is 0 to 4 times 2 pi / (shortest side of "
               "the box)."},
  };
}

/// The random vectors of the built-in models have no divergence, even where nothing requires that.
bool draws_solenoidal(const options::Settings& settings, const Field& field) {
  return settings.optional<std::string>("physics.fields." + field.name) != "vector";
}

InitialField read_block(DeckBlock block, const Field& field, Model& model) {
  InitialField initial{field};
  std::string kind = "noise alone";
  if (block.has("file")) {
    kind = "a field from a file";
    read_file_block(block, field.components);
    if (field.components > 1 && block.has("allow_projection"))
      drop_if_false(block.settings(), block.key("allow_projection"));
  } else if (block.has("kind")) {
    kind = block.get<std::string>("kind", "");
    if (kind == "random") {
      initial.random = read_random_field(block, field, model);
    } else if (model.domain.grid.has_chebyshev()) {
      refuse_with_chebyshev(block.settings(), block.key("kind"), "give a formula, or random");
    } else {
      initial.prescribed = read_named_field(block, kind, field, model.domain);
    }
  } else if (block.has("formula")) {
    kind = "a formula";
    initial.prescribed = read_formulas(block.settings(), block.key("formula"), field, model.domain);
  } else if (!block.has("noise")) {
    block.fail("", "needs 'kind', 'formula' or 'noise', or a 'file'");
  }
  if (block.has("noise"))
    initial.noise = read_noise({block.settings(), block.key("noise")}, field, model.domain);
  if (initial.noise) initial.noise->is_solenoidal = draws_solenoidal(block.settings(), field);
  if (initial.random) {
    initial.random->is_solenoidal = draws_solenoidal(block.settings(), field);
    kind = fmt::format("this random {}", field.components > 1 ? "vector" : "scalar");
  }
  block.finish(kind);
  return initial;
}

InitialField read_field(options::Settings& settings, const Field& field, Model& model) {
  const DeckBlock block(settings, "initial." + field.name);
  if (block.is_block()) return read_block(block, field, model);
  return {field, read_formulas(settings, block.key(), field, model.domain)};
}

/// Returns the velocity if it is incompressible, since only then does its curl determine it.
std::optional<Field> find_flow(const options::Settings& settings, const Model& model) {
  if (settings.has("physics.fields.vorticity")) return std::nullopt;
  for (const auto& [field, projection] : model.equations.constraints) {
    if (field.name == "velocity") return field;
  }
  return std::nullopt;
}

bool gives_only_noise(const options::Settings& settings, const InitialField& initial) {
  return initial.is_only_noise() && !settings.has("initial." + initial.field.name + ".file");
}

/// A field with boundary values is not zero merely because its modes are.
void start_at_zero(const options::Settings& settings, const Field& field, Model& model) {
  const auto is_this = [&](const InitialField& initial) {
    return initial.field.name == field.name;
  };
  if (field.lift.is_zero() || settings.has("initial.from") ||
      std::ranges::any_of(model.initial, is_this))
    return;
  model.initial.push_back({field, {.formulas = {options::Formula("0", 0)}}});
}

InitialField read_vorticity(options::Settings& settings, const Field& flow, Model& model) {
  const std::string key = "initial.vorticity";
  if (model.domain.grid.has_chebyshev())
    refuse_with_chebyshev(settings, key, "give 'initial.velocity' instead");
  Field vorticity{"vorticity", flow.components == 3 ? 3 : 1, flow.first};
  for (int c = 0; c < 3; ++c) {
    // Component c of the curl has the derivative of the next but one along the next axis.
    const int axis = flow.components == 3 ? (c + 1) % 3 : 0;
    vorticity.parities[c] =
        flow.parity((axis + 1) % 3) *
        (model.domain.grid.has_walls(axis) ? Parity::odd_along(axis) : Parity{});
  }
  InitialField initial = read_field(settings, vorticity, model);
  if (gives_only_noise(settings, initial))
    settings.fail(key,
                  "'initial.vorticity' needs 'kind' or 'formula', or a 'file'; noise alone goes "
                  "under 'initial.velocity'");
  initial.curl_of = flow;
  return initial;
}

}  // namespace

options::OptionTable initial_options() {
  constexpr options::ListSize kComponents{1, 3, true};
  options::OptionTable table{
      {.key = "initial",
       .type = Type::block,
       .required = true,
       .help = "The initial condition, with one key for each field. A field that is left out "
               "starts at zero. A random field, or noise alone, is added to the profile that joins "
               "the boundary values."},
      {.key = "initial.from",
       .type = Type::text,
       .help = "Reads the initial fields from a checkpoint, a snapshot or another file whose "
               "datasets are named after the fields, at any resolution. A run's directory stands "
               "for its newest valid checkpoint. The path is relative to the deck. The file must "
               "hold every field that has no key of its own under 'initial'."},
      {.key = "initial.allow_stretch",
       .type = Type::boolean,
       .help = "Accept initial files whose own coordinates give another period than the box has, "
               "and stretch their points to fill the box."},
      {.key = "initial.allow_projection",
       .type = Type::boolean,
       .help = "Accept a velocity or magnetic field from any initial file even if projecting it to "
               "zero divergence removes over 2% of the energy of its fluctuations."},
      {.key = "initial.checksum",
       .type = Type::text,
       .help = "The checksum of the values read from initial.from. Whorl sets it, in order to "
               "detect on a restart that the file has changed."},
      {.key = "initial.keep_clock",
       .type = Type::boolean,
       .default_value = "false",
       .help = "Continue with the time, the step number, the random force and the particles that "
               "are stored in initial.from, instead of starting them afresh."},
      {.key = "initial.*",
       .type = Type::formula,
       .list = kComponents,
       .help =
           "The initial value of the field of this name: a formula in x, y and z, a list with one "
           "for each component, or a block with 'kind', 'formula', 'file' or 'noise'. A single "
           "formula may be a vector, or complex for a complex field. An incompressible "
           "velocity and a magnetic field are projected to zero divergence. For a flow, "
           "'vorticity' (a scalar in 2D) may be given in place of 'velocity'."},
      {.key = "initial.*.kind",
       .type = Type::word,
       .words = {"taylor_green", "abc", "shear_layer", "random"},
       .help = "A built-in initial field. taylor_green is (sin kx cos ky cos kz, -cos kx sin ky "
               "cos kz, 0). abc is (A sin kz + C cos ky, B sin kx + A cos kz, C sin ky + B cos "
               "kx). shear_layer is a flow along x that reverses at two values of y. random has "
               "random phases and a given spectrum. A scalar can only be shear_layer or random."},
      {.key = "initial.*.formula",
       .type = Type::formula,
       .list = kComponents,
       .help =
           "A formula in x, y and z for this initial field, or one for each component. Use it in "
           "place of 'kind' when formulas are to be combined with 'noise'."},
      {.key = "initial.*.amplitude",
       .bounds = kPositive,
       .help = "For taylor_green, abc and shear_layer, the factor that multiplies the initial "
               "field. The default is 1."},
      {.key = "initial.*.wavenumber",
       .bounds = kPositive,
       .help =
           "For taylor_green and abc, the wavenumber k of the initial field, which must fit the "
           "box. By default each axis takes the multiple of 2 pi / length that is nearest to 1."},
      {.key = "initial.*.coefficients",
       .list = {3, 3},
       .help = "For kind abc, the coefficients A, B and C in the field (A sin kz + C cos ky, B sin "
               "kx + A cos kz, C sin ky + B cos kx). The default is [1, 1, 1]."},
      {.key = "initial.*.thickness",
       .bounds = kPositive,
       .help = "For kind shear_layer, the length d in the profile tanh(y / d) across each of the "
               "two layers. The default is a thirtieth of the side of the box along y."},
      {.key = "initial.*.perturbation",
       .help =
           "For kind shear_layer, the amplitude of the y velocity sin(2 pi x / length) that "
           "perturbs the layers, as a fraction of the amplitude of the flow. The default is 0.05."},
  };
  append(table, file_options("initial.*", false));
  table.push_back(
      {.key = "initial.*.allow_projection",
       .type = Type::boolean,
       .help = "Accept this velocity or magnetic field from its file even if projecting it to zero "
               "divergence removes over 2% of the energy of its fluctuations."});
  append(table, random_options());
  return table;
}

void read_initial_fields(options::Settings& settings, Model& model) {
  if (settings.enabled("initial.keep_clock") && !settings.has("initial.from"))
    settings.fail("initial.keep_clock",
                  "'initial.keep_clock' needs 'initial.from'; to set the clock, give 'time.start'");
  std::vector<std::string> names{"from", "keep_clock", "allow_stretch", "allow_projection",
                                 "checksum"};
  drop_if_false(settings, "initial.allow_stretch");
  drop_if_false(settings, "initial.allow_projection");
  if (!settings.has("initial.from")) settings.erase("initial.checksum");
  const auto add_name = [&](const std::string& name) {
    if (std::ranges::count(names, name) > 0) refuse_reserved_name(settings, name);
    names.push_back(name);
  };
  for (const ComplexField& field : model.equations.complex_fields) add_name(field.name);
  for (const Field& field : model.equations.fields) add_name(field.name);
  const std::optional<Field> flow = find_flow(settings, model);
  if (flow) names.emplace_back("vorticity");
  for (const std::string& name : settings.names_in("initial")) {
    if (std::ranges::count(names, name) > 0) continue;
    settings.fail("initial." + name,
                  fmt::format("unknown key 'initial.{}'; {}", name, options::suggest(name, names)));
  }
  for (const ComplexField& field : model.equations.complex_fields) {
    if (settings.has("initial." + field.name)) read_complex_field(settings, field, model);
  }
  // The vorticity comes first, since it occupies the velocity's place in the state until it has
  // been inverted.
  const bool has_vorticity = flow && settings.has("initial.vorticity");
  if (has_vorticity) model.initial.push_back(read_vorticity(settings, *flow, model));
  for (const Field& field : model.equations.fields) {
    if (!settings.has("initial." + field.name)) {
      start_at_zero(settings, field, model);
      continue;
    }
    model.initial.push_back(read_field(settings, field, model));
    if (has_vorticity && field.name == flow->name &&
        !gives_only_noise(settings, model.initial.back())) {
      settings.fail(
          "initial.vorticity",
          "'initial.vorticity' and 'initial.velocity' both give the flow; remove one of them");
    }
  }
}

}  // namespace whorl::solvers
