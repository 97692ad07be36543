// Refuses a solid that leaves no fluid, that the grid does not see, or that contradicts a wall.
#include <algorithm>
#include <cmath>

#include "solvers/src/model/errors.hpp"
#include "solvers/src/runtime/media_checks.hpp"

namespace whorl::solvers {
namespace {

bool is_broken(const SolidAtWall& rule, const Medium& solid, const Domain& domain) {
  fft::Box box = domain.grid.all_points();
  const Index plane = rule.side == 0 ? 0 : box[rule.axis].end - 1;
  box[rule.axis] = {plane, plane + 1};
  std::vector<double> values(fft::volume(box));
  solid.fill(box, values);
  if (!rule.is_broken_at) return std::ranges::min(values) > 0.5;
  for (Index n = 0; n < std::ssize(values); ++n) {
    const Index row = n / box[0].size();
    if (values[n] > 0.5 &&
        rule.is_broken_at({domain.coordinate(0, box[0].begin + n % box[0].size()),
                           domain.coordinate(1, box[1].begin + row % box[1].size()),
                           domain.coordinate(2, box[2].begin + row / box[1].size())}))
      return true;
  }
  return false;
}

void check_solid_at_walls(const Model& model, const fft::Communicator& communicator) {
  for (const SolidAtWall& rule : model.equations.solid_at_walls) {
    bool found = false;
    communicator.together([&] {
      found = communicator.rank() == 0 && is_broken(rule, *model.equations.solid, model.domain);
    });
    if (communicator.any(found)) throw BadValue(rule.key, rule.problem);
  }
}

}  // namespace

void check_solid(const Model& model, bool may_sample, const fft::Communicator& communicator) {
  constexpr Index kPointsAtOnce = Index{1} << 20U;
  constexpr double kMostPointsOfASample = 0x1p27;
  const std::shared_ptr<Medium>& solid = model.equations.solid;
  if (!solid) return;
  fft::Box box = model.domain.grid.all_points();
  double points = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!solid->varies_along[axis]) box[axis] = {0, 1};
    points *= static_cast<double>(box[axis].size());
  }
  // A part of the points could not show that there is none of a kind.
  if (may_sample && points > kMostPointsOfASample) return;
  const int axis = model.domain.grid.column_axis();
  const Index planes = box[axis].size();
  const Index thickness = fft::divide_up(kPointsAtOnce, fft::volume(box) / planes);

  bool has_solid = false;
  bool has_fluid = false;
  for (Index first = 0; first < planes; first += thickness * communicator.size()) {
    const Index mine = first + thickness * communicator.rank();
    box[axis] = fft::intersect(fft::Range{0, planes}, {mine, mine + thickness});
    std::vector<double> values;
    communicator.together([&] {
      values.resize(fft::volume(box));
      if (!values.empty()) solid->fill(box, values);
    });
    const auto is_solid = [](double value) { return value > 0.5; };
    has_solid = communicator.any(has_solid || std::ranges::any_of(values, is_solid));
    has_fluid = communicator.any(has_fluid || !std::ranges::all_of(values, is_solid));
    if (has_solid && has_fluid) return check_solid_at_walls(model, communicator);
  }
  const std::string meaning =
      solid->file.empty() ? "the condition must hold in the solid and fail in the fluid, so "
                            "check it against grid.origin and grid.length"
                          : "the image must be 1 in the solid and 0 in the fluid, so check "
                            "its 'labels'";
  throw BadValue(solid->key, has_solid ? "fills the whole box, and leaves no fluid; " + meaning
                                       : "covers no grid point; " + meaning +
                                             ", raise grid.points, or remove 'physics.solid'");
}

}  // namespace whorl::solvers
