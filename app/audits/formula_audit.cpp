#include "app/audits/formula_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "app/audits/typed_formulas.hpp"
#include "app/deck/option_table.hpp"
#include "options/src/expression/formula.hpp"

namespace whorl::app {
namespace {

bool is_a_medium(const options::Setting& setting) {
  const std::vector<std::string> names = options::split_key(setting.key);
  if (names.front() != "physics" || setting.key == "physics.forcing") return false;
  return std::ranges::any_of(option_table(), [&](const auto& option) {
    return option.type == options::Type::formula && option.variables == "xyz" &&
           std::ranges::equal(options::split_key(option.key), names,
                              [](const std::string& pattern, const std::string& name) {
                                return pattern == "*" || pattern == name;
                              });
  });
}

/// Returns the value at which a wall holds a component, if it holds it.
std::optional<double> value_at_wall(const solvers::Field& field, int component, int axis, int side,
                                    const fft::Grid& grid) {
  using Kind = solvers::WallCondition::Kind;
  const solvers::WallCondition& wall = field.walls[axis][side];
  if (wall.kind == Kind::no_slip) return wall.velocity.at(component);
  const bool holds = grid.has_chebyshev() ? wall.kind == Kind::value ||
                                                (wall.kind == Kind::free_slip && component == axis)
                                          : field.parity(component).is_odd(axis, side);
  return holds ? std::optional(wall.number) : std::nullopt;
}

class FormulaAudit {
 public:
  explicit FormulaAudit(const Job& job) : job_(job), domain_(job.model.domain) {
    for (const options::Setting& setting : job.settings.all()) {
      if (std::holds_alternative<std::string>(setting.values.front())) audit_key(setting);
    }
    for (const solvers::InitialField& initial : job.model.initial) {
      if (domain_.grid.has_walls() && !initial.curl_of) audit_walls(initial);
    }
  }

  FormulaFindings findings;
  std::vector<std::pair<std::string, std::string>> errors;  ///< (key, message)

 private:
  struct AuditedFormula : TypedFormula {
    std::string key;
    bool is_initial = false;
    bool is_medium = false;
    std::string noun = "formula";

    std::string title() const { return fmt::format("the {} '{}' of '{}'", noun, text, key); }
  };

  AuditedFormula subject_of(options::Formula formula, const std::string& key,
                            const std::string& field) const {
    AuditedFormula subject{{field, formula.text(), {}}, key};
    subject.varies_along = {formula.uses("x"), formula.uses("y"), formula.uses("z")};
    subject.is_piecewise = formula.is_piecewise();
    subject.function = [this, copy = std::move(formula)](const Position& position) mutable {
      return copy(domain_.coordinates_at(position));
    };
    return subject;
  }

  void audit_key(const options::Setting& setting) {
    const std::string& key = setting.key;
    const std::vector<std::string> path = options::split_key(key);
    const solvers::Model& model = job_.model;
    for (const solvers::InitialField& initial : model.initial) {
      if (initial.prescribed.key == key)
        audit_prescribed(initial.prescribed, initial.field.name, &initial);
    }
    if (model.equations.forcing && model.equations.forcing->prescribed.key == key)
      audit_prescribed(model.equations.forcing->prescribed, model.equations.forcing->field.name,
                       nullptr);
    if (key.starts_with("physics.equations.") || key.starts_with("physics.terms.")) {
      for (const TypedFormula& formula : formulas_in_terms(job_, key)) {
        audit({formula, key, false, formula.is_coefficient,
               formula.is_coefficient ? "coefficient" : "force"});
      }
    } else if (key.starts_with("physics.scalars.") && path.size() == 4 && path[3] == "reaction") {
      audit({reaction_formula(job_, key), key});
    } else if (is_a_medium(setting)) {
      AuditedFormula subject =
          subject_of({to_string(setting), domain_.dimensions(), job_.settings.definitions()}, key,
                     path[1] == "scalars" ? path[2] : "");
      subject.is_medium = true;
      audit(subject);
    }
  }

  bool is_solenoidal(const std::string& name) const {
    return job_.model.equations.is_solenoidal(name);
  }

  /// Compares an initial field with the values that its walls impose. A gradient that differs from
  /// a wall's leaves only a kink, which is harmless.
  void audit_walls(const solvers::InitialField& initial) {
    const solvers::Field& field = initial.field;
    std::vector<FormulaSampler> samplers;
    for (const options::Formula& formula : initial.prescribed.formulas)
      samplers.emplace_back(subject_of(formula, initial.key, field.name).function, domain_);
    for (int c = 0; c < std::ssize(samplers); ++c) {
      for (int wall = 0; wall < 2 * domain_.dimensions(); ++wall) {
        const int axis = wall / 2;
        const std::optional<double> held = value_at_wall(field, c, axis, wall % 2, domain_.grid);
        if (!held || domain_.grid.points(axis) == 1) continue;
        const double imposed = *held;
        double range = 0;
        for (const FormulaSampler& sampler : samplers) {
          range = std::max(
              range, std::max(sampler.highest(), imposed) - std::min(sampler.lowest(), imposed));
        }
        const WallMismatch mismatch = samplers[c].compare_with_wall(axis, wall % 2, imposed);
        if (!(mismatch.jump > std::max(0.01 * range, 1e-12 * std::abs(imposed)))) continue;
        if (!domain_.grid.has_chebyshev() || (field.is_vector && c == axis)) {
          report_jump_at_wall(initial, axis, wall % 2, mismatch.value);
          continue;
        }
        findings.discontinuous.insert(field.name);
        findings.truncated.insert(field.name);
        // A Chebyshev axis follows a sudden start, from a uniform field with a small disturbance.
        // Only a whole profile that misses its wall is likely to be a mistake.
        if (mismatch.jump > 0.1 * range && initial.prescribed.formulas[c].uses(names_[axis]) &&
            samplers[c].highest() - samplers[c].lowest() > 0.5 * mismatch.jump)
          report_missed_wall(initial, c, wall % 2, mismatch.value, imposed);
      }
    }
  }

  std::string describe_wall(int axis, int side) const {
    return fmt::format(
        "the wall {} = {}", names_[axis],
        domain_.describe_coordinate(axis, domain_.origin[axis] + side * domain_.length[axis]));
  }

  void report_missed_wall(const solvers::InitialField& initial, int component, int side,
                          double value, double imposed) {
    if (!warned_.emplace(initial.key, 1).second) return;
    findings.warnings.push_back(fmt::format(
        "{}'{}' is {:.3g} next to {}, which holds it at {:g}, so the run begins with a jump there; "
        "check the formula against 'boundaries' and 'grid.origin'",
        initial.field.is_vector ? "the " + names_[component] + " component of " : "", initial.key,
        std::abs(value) < 1e-4 * std::abs(imposed) ? 0 : value,
        describe_wall(domain_.dimensions() - 1, side), imposed));
  }

  void report_jump_at_wall(const solvers::InitialField& initial, int axis, int side, double value) {
    const solvers::Field& field = initial.field;
    findings.discontinuous.insert(field.name);
    // With all its modes, the grid holds the jump exactly, as it does in a plain heat problem.
    const bool is_truncated = domain_.grid.highest_mode(axis) + 1 < domain_.grid.points(axis);
    if (!is_truncated && !is_solenoidal(field.name)) return;
    findings.truncated.insert(field.name);
    if (!warned_.emplace(initial.key, 0).second) return;
    const std::string wall = describe_wall(axis, side);
    if (is_solenoidal(field.name)) {
      findings.mostly_lost.insert(initial.key);
      findings.warnings.push_back(fmt::format(
          "'{}' passes through {}, where its {} component reaches {:.3g}; the projection removes "
          "that part, so make the component vanish there",
          initial.key, wall, names_[axis], value));
      return;
    }
    findings.warnings.push_back(fmt::format(
        "'{}' is {:.3g} next to {}, which holds it at {:g}, and the truncated series rings at that "
        "jump until diffusion smooths it; start from a field that meets the wall's value",
        initial.key, value, wall, field.walls[axis][side].number));
  }

  /// `initial` is null for a force.
  void audit_prescribed(const solvers::PrescribedField& prescribed, const std::string& name,
                        const solvers::InitialField* initial) {
    const bool is_initial = initial != nullptr;
    std::vector<SpatialFunction> components;
    bool has_jump = false;
    for (const options::Formula& formula : prescribed.formulas) {
      AuditedFormula subject =
          subject_of(formula, prescribed.key,
                     is_initial ? initial->curl_of.value_or(initial->field).name : name);
      subject.is_initial = is_initial;
      components.push_back(subject.function);
      has_jump = audit(subject) || has_jump;
    }
    if (is_solenoidal(name))
      audit_projection(is_initial ? initial->key : prescribed.key, components, has_jump);
  }

  /// Returns whether the formula has a jump within the box.
  bool audit(const AuditedFormula& subject) {
    if (std::ranges::any_of(
            job_.model.audit_rules.resolution, [&](const solvers::ResolutionAudit& rule) {
              return rule.field.name == subject.field &&
                     rule.error == solvers::ResolutionAudit::Error::none_between_points;
            }))
      return false;
    const FormulaSampler sampler(subject.function, domain_);
    bool has_jump = false;
    for (int axis = 0; axis < domain_.dimensions() && sampler.varies(); ++axis) {
      if (domain_.grid.points(axis) == 1 || !subject.varies_along.at(axis)) continue;
      // The parts of a vector or a complex formula have one text, and get one warning.
      const std::size_t before = findings.warnings.size();
      has_jump = audit_axis(subject, sampler, axis) || has_jump;
      if (findings.warnings.size() > before && !warned_.emplace(subject.title(), axis).second)
        findings.warnings.resize(before);
    }
    return has_jump;
  }

  /// Returns whether the formula has a jump within the box.
  bool audit_axis(const AuditedFormula& subject, const FormulaSampler& sampler, int axis) {
    const InterpolationError error = sampler.interpolate_along(axis);
    if (subject.is_initial && error.truncated > 1e-6) findings.truncated.insert(subject.field);
    if (subject.is_initial && error.has_jump) findings.discontinuous.insert(subject.field);
    const FaceMismatch faces = sampler.compare_faces(axis);
    // The jump at a face would look like a lack of resolution.
    if (subject.is_shielded.at(axis) && (faces.jump > 0.01 || faces.slope_jump > 0.5))
      return error.has_jump;
    const bool is_periodic = audit_faces(subject, faces, error, axis);
    const Index points = domain_.grid.points(axis);

    // A jump is deliberate and no grid resolves it, so it is reported only if the error is gross.
    if (error.aliased > 0.5) {
      findings.unresolved.insert(subject.field);
      const std::string problem = fmt::format(
          "the grid cannot hold {}: it varies too fast along {} for {} points, which alias it to "
          "another function; raise grid.points",
          subject.title(), names_[axis], points);
      // On fewer points, even a plain ramp has this large an error, from its jump at the box's
      // face.
      constexpr Index kFewestToRefuse = 8;
      if (error.has_jump || subject.depends_on_state || subject.is_coefficient ||
          points < kFewestToRefuse) {
        findings.warnings.push_back(problem);
      } else {
        errors.emplace_back(subject.key, problem);
      }
    } else if (is_periodic && !subject.is_medium &&
               (error.truncated_along_axis > 0.25 || (!error.has_jump && error.truncated > 2e-3))) {
      findings.unresolved.insert(subject.field);
      findings.warnings.push_back(fmt::format(
          "the grid cannot hold all of {}: the modes up to {} along {} miss it by {:.0f}% of its "
          "variation along that axis; raise grid.points",
          subject.title(), domain_.grid.highest_mode(axis), names_[axis],
          100 * std::sqrt(std::min(1.0, error.truncated_along_axis))));
    }
    return error.has_jump;
  }

  /// Warns and returns false if the formula is not periodic along the axis.
  bool audit_faces(const AuditedFormula& subject, const FaceMismatch& faces,
                   const InterpolationError& error, int axis) {
    // Two layers in a periodic box necessarily have a second interface at the faces. A medium need
    // not be periodic behind an absorbing layer, which no wave crosses.
    if (error.has_jump && faces.everywhere) return true;
    if (subject.is_medium && job_.settings.has("physics.absorbing_layer")) return true;
    const std::string& name = names_[axis];
    const std::string head =
        fmt::format("{} is not periodic along {}, but the box is", subject.title(), name);
    const auto face = [&](double offset) {
      return domain_.describe_coordinate(axis, domain_.origin[axis] + offset);
    };
    if (faces.jump > 0.01) {
      const auto tidy = [&](double value) {
        return std::abs(value) < 1e-4 * std::abs(faces.upper - faces.lower) ? 0 : value;
      };
      findings.warnings.push_back(fmt::format(
          "{0}: it jumps from {1:.3g} at the face {2} = {3} to {4:.3g} at {2} = {5}; check it "
          "against grid.length",
          head, tidy(faces.upper), name, face(domain_.length[axis]), tidy(faces.lower), face(0)));
      return false;
    }
    if (faces.slope_jump < 0.5 || subject.is_piecewise || subject.is_medium) return true;
    findings.warnings.push_back(
        fmt::format("{}: its slope jumps at the face {} = {}; check it against grid.length", head,
                    name, face(domain_.length[axis])));
    return false;
  }

  // A jump shows only in differences across a whole cell. Those find some divergence in any jump,
  // so the limit is higher there.
  void audit_projection(const std::string& key, std::span<const SpatialFunction> components,
                        bool has_jump) {
    const double share = divergent_share(components, domain_, has_jump ? 1 : 1e-3);
    if (share > 0.9) {
      findings.mostly_lost.insert(key);
      findings.warnings.push_back(fmt::format(
          "little of '{}' is left after the projection to zero divergence, which removes a "
          "gradient",
          key));
    } else if (share > (has_jump ? 0.25 : 0.005)) {
      findings.warnings.push_back(fmt::format(
          "'{}' is not free of divergence, and the projection removes about {:.2g}% of its squared "
          "gradient",
          key, 100 * share));
    }
  }

  const Job& job_;
  const solvers::Domain& domain_;
  std::array<std::string, 3> names_{"x", "y", "z"};
  std::set<std::pair<std::string, int>> warned_;  ///< titles and axes
};

}  // namespace

FormulaFindings audit_formulas(const Job& job, bool resumes, const fft::Communicator& world) {
  // The root rank decides for all, since different processors may round differently.
  const nlohmann::json found = nlohmann::json::parse(world.from_root([&] {
    const FormulaAudit audit(job);
    return nlohmann::json{{"warnings", audit.findings.warnings},
                          {"truncated", audit.findings.truncated},
                          {"unresolved", audit.findings.unresolved},
                          {"discontinuous", audit.findings.discontinuous},
                          {"mostly_lost", audit.findings.mostly_lost},
                          {"errors", nlohmann::json(audit.errors)}}
        .dump();
  }));
  const auto names = [&](const char* key) { return found[key].get<std::set<std::string>>(); };
  FormulaFindings findings{found["warnings"].get<std::vector<std::string>>(), names("truncated"),
                           names("unresolved"), names("discontinuous"), names("mostly_lost")};
  for (const nlohmann::json& error : found["errors"]) {
    if (!resumes) job.settings.fail(error[0].get<std::string>(), error[1].get<std::string>());
    findings.warnings.push_back(error[1].get<std::string>());
  }
  return findings;
}

}  // namespace whorl::app
