#include "app/simulation/small_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "options/src/deck_error.hpp"
#include "solvers/src/solver/catalogue.hpp"

namespace whorl::app {
namespace {

template <class Media, class Visit>
void for_each_in_a_file(Media& media, const Visit& visit) {
  for (auto& medium : media) {
    if (!medium.file.empty()) visit(medium);
    for (const auto& source : medium.sources) {
      if (!source->file.empty()) visit(*source);
    }
  }
}

// Replaces each medium from a file by a smooth one. All vary by the same factor, which preserves
// any ratios between them that the model requires.
void replace_files(const Job& job, solvers::Model& model, const fft::Communicator& world) {
  std::map<std::string, double> first_values;
  world.together([&] {
    for_each_in_a_file(job.model.equations.media, [&](const solvers::Medium& medium) {
      medium.fill({fft::Range{0, 1}, {0, 1}, {0, 1}}, {&first_values[medium.key], 1});
    });
  });
  for_each_in_a_file(model.equations.media, [&](solvers::Medium& medium) {
    const bool has_solid = std::ranges::any_of(model.diffusivity_scans, [&](const auto& named) {
      return named.second.has_solid &&
             medium.key == "physics.scalars." + named.first + ".diffusivity";
    });
    const double first = has_solid && first_values[medium.key] == 0 ? 1 : first_values[medium.key];
    const bool is_mask = &medium == model.equations.solid.get();
    medium.fill = [first, has_solid, is_mask](const fft::Box& box, std::span<double> dense) {
      auto value = dense.begin();
      for (Index z = box[2].begin; z < box[2].end; ++z) {
        for (Index y = box[1].begin; y < box[1].end; ++y) {
          for (Index x = box[0].begin; x < box[0].end; ++x) {
            const double wave = std::sin(static_cast<double>(x + 2 * y + 3 * z) / 4);
            const double smooth = is_mask ? std::max(wave, 0.0) : first * (1 + wave / 8);
            *value++ = has_solid && wave > 0.5 ? 0 : smooth;
          }
        }
      }
    };
  });
}

}  // namespace

std::vector<Index> small_grid(int dimensions) {
  if (dimensions == 1) return {256};
  return dimensions == 2 ? std::vector<Index>{64, 48} : std::vector<Index>{20, 18, 12};
}

std::optional<solvers::Model> small_model(const Job& job, const fft::Communicator& world) {
  const fft::Grid& grid = job.model.domain.grid;
  const std::vector<Index> smallest = small_grid(grid.dimensions());
  for (const Index factor : {1, 2, 4}) {
    options::Settings settings = job.settings;
    std::vector<options::Value> points(smallest.size());
    for (int axis = 0; axis < grid.dimensions(); ++axis)
      points[axis] = std::min(grid.points(axis), factor * smallest[axis]);
    settings.set({"grid.points", points, true});
    try {
      solvers::Model model = solvers::build_model(settings, job.model.diffusivity_scans);
      model.particles.clear();
      replace_files(job, model, world);
      return model;
    } catch (const options::DeckError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace whorl::app
