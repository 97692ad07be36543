#include "solvers/src/solver/single_precision_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "options/src/expression/formula.hpp"
#include "solvers/src/deck/medium_options.hpp"
#include "solvers/src/equations/typed/typed_terms.hpp"
#include "solvers/src/initial/named_fields.hpp"
#include "solvers/src/model/counter_rng.hpp"

namespace whorl::solvers {
namespace {

// A float reaches from 1e-38 to 3e38. A field's small modes need a margin below its magnitude, and
// the sums in a transform need one above.
constexpr double kSmallest = 1e-30;
constexpr double kLargest = 1e30;

using Sampled = std::function<double(std::span<const double>)>;

/// Estimates the largest magnitude of a function, with each variable between zero and its limit.
/// The first three are offsets from the box's corner. Random samples may meet only the foot of a
/// narrow peak, so a local search continues from the best of them.
double peak_of(const Sampled& function, const Domain& domain, const std::vector<double>& limits) {
  constexpr int kSamples = 512;
  constexpr int kHalvings = 16;
  std::vector<double> best(limits.size());
  double peak = 0;
  const auto try_point = [&](const std::vector<double>& at) {
    std::vector<double> values = at;
    for (int axis = 0; axis < domain.dimensions(); ++axis) values[axis] += domain.origin[axis];
    const double size = std::abs(function(values));
    if (!std::isfinite(size) || size <= peak) return;
    peak = size;
    best = at;
  };
  const CounterRng rng(0, "samples");
  for (int sample = 0; sample < kSamples; ++sample) {
    std::vector<double> at = limits;
    for (int v = 0; v < std::ssize(at); ++v) at[v] *= rng.uniform({v, 0, 0}, sample, 0)[0];
    try_point(at);
  }
  for (int halvings = 1; halvings <= kHalvings; ++halvings) {
    for (std::size_t move = 0; move < 4 * limits.size(); ++move) {
      const std::size_t v = move / 2 % limits.size();
      std::vector<double> at = best;
      at[v] += std::ldexp(move % 2 == 0 ? limits[v] : -limits[v], -halvings);
      if (at[v] >= 0 && at[v] < limits[v]) try_point(at);
    }
  }
  return peak;
}

/// The orders of magnitude of what a run stores, estimated from its deck. Zero stands for unknown.
class Magnitudes {
 public:
  Magnitudes(const options::Settings& settings, const Model& model)
      : settings_(settings), model_(model), k_(model.domain.shell_width()) {
    for (int axis = 0; axis < model.domain.dimensions(); ++axis)
      sides_[axis] = model.domain.length[axis];
    const auto steps = static_cast<double>(settings.optional<Index>("time.steps").value_or(0));
    duration_ = settings.has("time.end")
                    ? std::abs(settings.number("time.end") - settings.number("time.start"))
                    : steps * std::max(number("time.dt"), number("time.max_dt"));
    for (const auto& [field, prescribed, random, noise, curl_of, key] : model.initial) {
      const double size = std::max({size_of(prescribed), size_of(random), size_of(noise)});
      curl_of ? raise(curl_of->name, size / k_) : raise(field.name, size);
    }
    for (const Field& field : model.equations.fields) add_boundary_values(field);
    if (model.equations.forcing) add_forcing(*model.equations.forcing);
    if (model.domain.grid.has_chebyshev() && settings.has("physics.forcing"))
      add_force(size_of(read_formulas(settings, "physics.forcing", model.equations.fields.front(),
                                      model.domain)),
                "velocity");
    if (model.timestep_rules.carries_waves) {
      add_elastic_waves();
    } else if (!is_typed()) {
      speed_ = std::max({of_field("velocity"), of_field("magnetic"),
                         number("physics.mean_velocity"), number("physics.magnetic.mean_field"),
                         settings.has("physics.scalars") ? 0 : of_field("u")});
    }
    rate_ = std::max(speed_ * k_, ratio_or_zero(1, duration_));
    add_scalars();
    add_typed_products();
    add_fields();
  }

  /// Returns each magnitude with a name for it that can stand in a message.
  const std::vector<std::pair<std::string, double>>& all() const { return all_; }

 private:
  /// Returns the largest magnitude among a key's numbers, or zero if the deck lacks the key.
  double number(const std::string& key) const {
    double largest = 0;
    if (!settings_.has(key)) return largest;
    for (const options::Value& value : settings_.find(key)->values) {
      if (const double* entry = std::get_if<double>(&value))
        largest = std::max(largest, std::abs(*entry));
    }
    return largest;
  }

  double medium(const std::string& key) const {
    if (settings_.has(key + ".file")) return 0;
    return size_of(options::Formula(to_string(*settings_.find(key)), model_.domain.dimensions(),
                                    settings_.definitions()));
  }

  bool is_typed() const { return settings_.has("physics.equations"); }

  double size_of(options::Formula formula) const {
    return peak_of([&](std::span<const double> at) { return formula.evaluate(at); }, model_.domain,
                   sides_);
  }

  /// The size of a pointwise function of position, time and the fields. A derivative counts as its
  /// operand times its symbol at the lowest wavenumber.
  double size_of(Graph& graph, Node root) {
    if (!node_sizes_.contains(root)) {
      const double size = sample_node(graph, root);
      node_sizes_[root] = size;
    }
    return node_sizes_[root];
  }

  double sample_node(Graph& graph, Node root) {
    std::vector<double> limits = sides_;
    limits.resize(expression::kFirstOtherVariable);
    limits[expression::kTimeVariable] = duration_;
    const auto is_leaf = [&](Node node) { return graph[node].kind != NodeData::Kind::operation; };
    std::map<Node, Node> variables;
    for (const Node node : graph.reachable({&root, 1}, is_leaf)) {
      const NodeData data = graph[node];
      if (!is_leaf(node) || !data.uses_fields()) continue;
      const double size =
          data.kind == NodeData::Kind::field
              ? of_field(field_of(data.index).name)
              : size_of(graph, data.operands[0]) * size_of(graph, graph.symbol_of(node));
      if (root == node) return size;
      variables[node] = graph.variable(static_cast<int>(limits.size()));
      limits.push_back(size);
    }
    expression::Evaluator evaluator(graph, graph.substitute({&root, 1}, variables).front());
    return peak_of(std::ref(evaluator), model_.domain, limits);
  }

  double size_of(Graph& graph, const Symbol& symbol) const {
    const expression::ComplexNode value = formula_of(graph, symbol);
    std::vector<double> at(expression::kFirstOtherVariable);
    std::fill_n(at.begin() + expression::kFirstWavenumber, graph.dimensions(), k_);
    return std::hypot(expression::Evaluator(graph, value.re)(at),
                      expression::Evaluator(graph, value.im)(at));
  }

  const Field& field_of(int component) const {
    return *std::ranges::find_if(model_.equations.fields, [&](const Field& field) {
      return component < field.first + field.components;
    });
  }

  double size_of(const PrescribedField& prescribed) const {
    double largest = 0;
    for (const PrescribedField::Mode& mode : prescribed.modes)
      largest = std::max(largest, std::sqrt(mean_square(mode.value)));
    for (const options::Formula& formula : prescribed.formulas)
      largest = std::max(largest, size_of(formula));
    return largest;
  }

  static double size_of(const std::optional<RandomField>& random) {
    return random ? std::sqrt(std::reduce(random->shells.begin(), random->shells.end())) : 0;
  }

  double of_field(const std::string& name) { return fields_[name]; }
  void raise(const std::string& name, double size) {
    fields_[name] = std::max(fields_[name], size);
  }

  void add_boundary_values(const Field& field) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const WallCondition& wall : field.walls[axis]) {
        const bool is_gradient = wall.kind == WallCondition::Kind::gradient;
        if (wall.number != 0)
          raise(field.name, std::abs(wall.number) * (is_gradient ? sides_[axis] : 1));
        for (const double speed : wall.velocity) {
          if (speed != 0) raise(field.name, std::abs(speed));
        }
      }
    }
  }

  void add_forcing(const Forcing& forcing) {
    add_force(std::max(size_of(forcing.prescribed),
                       std::sqrt(ratio_or_zero(forcing.power, forcing.correlation_time))),
              forcing.field.name);
    raise(forcing.field.name, std::cbrt(forcing.power / k_));
  }

  void add_force(double force, const std::string& field) {
    all_.emplace_back("the force", force);
    raise(field, std::sqrt(force / k_));
  }

  void add_elastic_waves() {
    speed_ = medium("physics.p_speed");
    const double density = medium("physics.density");
    const double impedance = density * speed_;
    all_.insert(all_.end(), {{"the density", density}, {"the stiffness", impedance * speed_}});
    double stress = std::max(
        {impedance * of_field("velocity"), of_field("normal_stress"), of_field("shear_stress")});
    if (settings_.has("physics.source")) {
      double per_volume = 1;
      for (int axis = 0; axis < model_.domain.dimensions(); ++axis)
        per_volume /= model_.domain.spacing(axis);
      const double amplitude =
          settings_.has("physics.source.amplitude") ? number("physics.source.amplitude") : 1;
      const double force = number("physics.source.force");
      const double strength = amplitude * (force > 0 ? force : 1);
      all_.insert(all_.end(), {{"the source", strength},
                               {"the source's profile", per_volume},
                               {"the source's profile", ratio_or_zero(per_volume, density)}});
      stress = std::max(stress, strength * per_volume * (force > 0 ? speed_ : 1) /
                                    number("physics.source.frequency"));
    }
    raise("normal_stress", stress);
    raise("velocity", ratio_or_zero(stress, impedance));
  }

  void add_scalars() {
    const std::vector<std::string> names = settings_.names_in("physics.scalars");
    Scope scope(settings_, model_);
    for (const std::string& name : names) {
      const std::string key = "physics.scalars." + name;
      raise(name, number(key + ".mean_gradient") / k_);
      const Lift& lift = model_.diagnostics.observable(name).lift;
      const std::array<double, 3>& length = model_.domain.length;
      raise(name, std::abs(lift.mean(length)) + std::sqrt(lift.variance(length)));
      all_.emplace_back("the buoyancy of " + name, number(key + ".buoyancy"));
      all_.emplace_back("the buoyancy of " + name + " over a length",
                        number(key + ".buoyancy") * k_);
    }
    for (const std::string& name : names) {
      const std::string key = "physics.scalars." + name;
      if (!uniform_value(settings_, key + ".diffusivity"))
        all_.emplace_back("the diffusivity of " + name, medium(key + ".diffusivity"));
      if (!settings_.has(key + ".reaction") || of_field(name) > 0) continue;
      const double source = size_of(scope.graph, scope.read(key + ".reaction").entries.front().re);
      raise(name, ratio_or_zero(source, rate_));
    }
  }

  /// The size of each product of one component's terms, and that of the term which it gives.
  std::vector<std::pair<double, double>> sizes_of_terms(Graph& graph, const Expansion& terms) {
    std::vector<std::pair<double, double>> sizes;
    for (const auto& [product, symbol] : terms) {
      double size = 1;
      for (const Node atom : product) size *= size_of(graph, atom);
      const bool is_linear = product.size() == 1 && component_of(graph, product.front());
      sizes.emplace_back(is_linear ? 0 : size, size * size_of(graph, symbol));
    }
    return sizes;
  }

  void add_white_noise() {
    for (const std::string& name : settings_.names_in("physics.noise")) {
      double size = number("physics.noise." + name) * std::sqrt(duration_);
      for (int axis = 0; axis < model_.domain.dimensions(); ++axis)
        size /= std::sqrt(model_.domain.spacing(axis));
      const fft::Range components = components_named(settings_, "physics.noise", name, model_);
      raise(field_of(static_cast<int>(components.begin)).name, size);
    }
  }

  /// A product that is too small to change its field may underflow, as the cube of a small
  /// perturbation does.
  void add_typed_products() {
    constexpr double kNegligible = 1e-7;
    add_white_noise();
    Scope scope(settings_, model_);
    const TypedTerms terms = read_typed_terms(
        settings_, is_typed() ? "physics.equations" : "physics.terms", model_, scope);
    // The first pass finds the size of the fields that start at zero.
    for (const bool is_first : {true, false}) {
      node_sizes_.clear();
      for (int c = 0; c < model_.equations.components; ++c) {
        const std::string& name = field_of(c).name;
        const double own = of_field(name);
        for (const auto& [product, term] : sizes_of_terms(scope.graph, terms.by_component[c])) {
          if (is_first && own == 0) raise(name, ratio_or_zero(term, rate_));
          if (is_first || product == 0 || (product < 1 && term < kNegligible * own * rate_))
            continue;
          const std::string key = "'" + terms.keys[c] + "'";
          all_.insert(all_.end(), {{"a product in " + key, product},
                                   {"a term of " + key, term},
                                   {"a coefficient in " + key, term / product}});
        }
      }
    }
  }

  void add_fields() {
    all_.insert(all_.end(), {{"the lowest wavenumber", k_}, {"the rate of change", rate_}});
    for (const auto& [name, size] : fields_) {
      all_.emplace_back(name, size);
      if (model_.equations.is_linear()) continue;
      all_.insert(all_.end(),
                  {{"the gradient of " + name, size * k_},
                   {"the flux of " + name, is_typed() ? 0 : size * std::max(speed_, rate_ / k_)},
                   {"the rate of change of " + name, size * rate_}});
    }
    if (!settings_.has("physics.viscosity") || model_.domain.dimensions() == 1) return;
    // Fields that are only written out need a smaller margin, by this factor.
    constexpr double kOutputMargin = 1e6;
    const auto add_output = [&](const std::string& name, double size) {
      if (size > 0 && (size < kSmallest / kOutputMargin || size > kLargest * kOutputMargin))
        all_.emplace_back(name, size);
    };
    const double speed = of_field("velocity");
    add_output("pressure", speed * speed);
    add_output("q_criterion", std::pow(speed * k_, 2));
    add_output("dissipation", number("physics.viscosity") * std::pow(speed * k_, 2));
  }

  const options::Settings& settings_;
  const Model& model_;
  double k_;
  std::vector<double> sides_{0, 0, 0};
  double duration_ = 0;
  double speed_ = 0;
  double rate_ = 0;
  std::map<std::string, double> fields_;
  std::map<Node, double> node_sizes_;  ///< for one graph, and the present sizes of the fields
  std::vector<std::pair<std::string, double>> all_;
};

/// Whether the walls feed a field, and none holds it. Its mean then drifts without limit, by steps
/// that a float of its size would round away.
bool drifts_between_walls(const Field& field, const Model& model) {
  if (const std::optional<ChebyshevAxis> across = model.domain.chebyshev()) {
    const WallPair& walls = field.walls.at(across->axis);
    return std::ranges::count(walls, WallCondition::Kind::gradient, &WallCondition::kind) == 2 &&
           walls[0] != walls[1];
  }
  if (!field.parity().is_even() || field.lift.is_uniform()) return false;
  const auto is_this = [&](const ScalarInMedium& it) { return it.field.first == field.first; };
  return one_norm(field.lift.curvature) > 0 ||
         std::ranges::any_of(model.equations.scalars_in_media, is_this);
}

}  // namespace

void widen_precision_if_needed(options::Settings& settings, Model& model) {
  const std::string key = "compute.precision";
  if (settings.optional<std::string>(key) != "single") return;
  const auto widen = [&](const std::string& reason) {
    settings.set({key, {std::string("double")}});
    model.warnings.push_back("this run uses double precision, and so twice the memory: " + reason);
  };
  for (const Field& field : model.equations.fields) {
    if (!drifts_between_walls(field, model)) continue;
    return widen(fmt::format(
        "single precision would round away what the walls add to {} in each step", field.name));
  }
  const Magnitudes magnitudes(settings, model);
  for (const auto& [name, size] : magnitudes.all()) {
    if (size == 0 || (size > kSmallest && size < kLargest)) continue;
    return widen(fmt::format("in these units {} is about {:.0e}, too {} for single precision", name,
                             size, size < 1 ? "small" : "large"));
  }
}

}  // namespace whorl::solvers
