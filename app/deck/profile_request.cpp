// The deck's `output.profiles`.
#include <fmt/format.h>

#include <algorithm>

#include "app/deck/output_options.hpp"
#include "app/deck/output_requests.hpp"

namespace whorl::app {
namespace {

/// A profile of the velocity across a Chebyshev axis brings the Reynolds stresses with it.
std::vector<std::string> reynolds_stresses_of(const ProfileRequest& request,
                                              const solvers::Model& model) {
  std::vector<std::string> names;
  if (model.domain.grid.bases()[request.axis] != fft::Basis::chebyshev ||
      !model.diagnostics.flow_means || std::ranges::count(request.fields, "velocity") == 0)
    return names;
  for (int i = 0; i < model.domain.dimensions(); ++i) {
    for (int j = i; j < model.domain.dimensions(); ++j)
      names.push_back(fmt::format("reynolds_stress_{}{}", "xyz"[i], "xyz"[j]));
  }
  return names;
}

}  // namespace

options::OptionTable profile_options() {
  options::OptionTable table =
      output_block("profiles", false, "the profiles",
                   "Writes fields as functions of one coordinate, averaged over the other axes, to "
                   "HDF5 files in profiles/. Across a chebyshev axis, the velocity comes with its "
                   "Reynolds stresses." +
                       kFirstAndLast);
  table.push_back({.key = "output.profiles.axis",
                   .type = options::Type::word,
                   .words = {"x", "y", "z"},
                   .help = "The axis along which the profiles run. Each field is averaged over the "
                           "other axes. By default, the last axis of the grid."});
  table.push_back(fields_option("profiles", "The fields whose profiles are written"));
  return table;
}

std::optional<ProfileRequest> read_profiles(options::Settings& settings, solvers::Model& model) {
  const std::string block = "output.profiles";
  const std::string key = block + ".axis";
  if (!settings.enabled(block)) return std::nullopt;
  if (!settings.has(key))
    settings.set({key, {std::string(1, "xyz"[model.domain.dimensions() - 1])}});
  const std::string name = settings.text(key);
  const int axis = name.front() - 'x';
  if (axis >= model.domain.dimensions())
    settings.fail(key, fmt::format("the grid has no {} axis for '{}'", name, key));
  ProfileRequest request{{settings, block}, read_fields(settings, block, model), axis};
  if (std::ranges::count(request.fields, name) > 0) {
    settings.fail(block + ".fields",
                  fmt::format("the field '{}' has the name of the profiles' axis", name));
  }
  request.reynolds_stresses = reynolds_stresses_of(request, model);
  for (const std::string& stress : request.reynolds_stresses) {
    if (std::ranges::count(request.fields, stress) == 0) continue;
    settings.fail(block + ".fields",
                  fmt::format("the profiles of the velocity include '{}' already; give your field "
                              "another name",
                              stress));
  }
  return request;
}

}  // namespace whorl::app
