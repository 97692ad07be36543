// Finds the diffusivities whose solids or jumps make spectral derivatives inaccurate.
#include <algorithm>
#include <cmath>

#include "solvers/src/model/derived_media.hpp"
#include "solvers/src/runtime/media_checks.hpp"

namespace whorl::solvers {
namespace {

/// Adds to `found` each point of a box, and its ratio to the next point along each axis.
void scan_box(const Medium& medium, const fft::Grid& grid, fft::Box box, DiffusivityScan& found) {
  // Up to this ratio, spectral derivatives are as accurate as finite volumes in a random medium.
  constexpr double kStrongJump = 200;
  // Between walls, a spectral flux can alternate from point to point, and so pass a barrier.
  constexpr double kStrongJumpBetweenWalls = 1.5;
  for (int axis = 0; axis < 3; ++axis)
    box[axis].end += medium.varies_along[axis] && grid.points(axis) > 1 ? 1 : 0;
  const std::vector<double> values = periodic_values(medium, grid, box);
  for (const double value : values) {
    if (value > 0) {
      found.lowest_positive = std::min(found.lowest_positive, value);
    } else {
      found.has_solid = true;
    }
  }
  for (Index axis = 0, stride = 1; axis < 3; stride *= box[axis++].size()) {
    const Index period = stride * box[axis].size();
    const double strong =
        grid.has_walls(static_cast<int>(axis)) ? kStrongJumpBetweenWalls : kStrongJump;
    for (Index first = 0; first < std::ssize(values); first += period) {
      for (Index at = first; at < first + period - stride; ++at) {
        const auto [low, high] = std::minmax(values[at], values[at + stride]);
        found.has_jumps = found.has_jumps || high > strong * low;
      }
    }
  }
}

DiffusivityScan contrast_of(const Medium& medium, const fft::Grid& grid, bool may_sample,
                            const fft::Communicator& communicator) {
  constexpr Index kPointsAtOnce = Index{1} << 22U;
  constexpr double kSampledPoints = 0x1p24;
  constexpr double kMaxPointsPerRank = 0x1p32;
  fft::Box box = grid.all_points();
  double points = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!medium.varies_along[axis]) box[axis] = {0, 1};
    points *= static_cast<double>(box[axis].size());
  }
  const int axis = grid.column_axis();
  const Index planes = box[axis].size();
  const bool samples = may_sample || points > kMaxPointsPerRank * communicator.size();
  const double sampling_interval = samples ? std::ceil(points / kSampledPoints) : 1;
  if (sampling_interval > static_cast<double>(planes)) return {};
  const Index thickness = fft::divide_up(kPointsAtOnce, fft::volume(box) / planes);
  const Index stride = thickness * static_cast<Index>(sampling_interval);

  DiffusivityScan found;
  communicator.together([&] {
    for (Index plane = communicator.rank() * stride; plane < planes;
         plane += communicator.size() * stride) {
      box[axis] = {plane, std::min(planes, plane + thickness)};
      scan_box(medium, grid, box, found);
    }
  });
  return {communicator.any(found.has_solid), communicator.any(found.has_jumps),
          communicator.min(found.lowest_positive)};
}

}  // namespace

DiffusivityScans scan_diffusivities(const Model& model, bool may_sample,
                                    const fft::Communicator& communicator) {
  DiffusivityScans diffusivity_scans;
  for (const ScalarInMedium& scalar : model.equations.scalars_in_media) {
    if (!scalar.may_have_solid) continue;
    const DiffusivityScan contrast = contrast_of(model.equations.media[scalar.medium],
                                                 model.domain.grid, may_sample, communicator);
    if (contrast.needs_finite_volumes()) diffusivity_scans[scalar.field.name] = contrast;
  }
  return diffusivity_scans;
}

void choose_scheme(const DiffusivityScans& diffusivity_scans, options::Settings& settings) {
  const bool has_solid = std::ranges::any_of(
      diffusivity_scans, [](const auto& named) { return named.second.has_solid; });
  if (has_solid && settings.find("time.scheme")->place.empty())
    settings.set({"time.scheme", {std::string("implicit")}});
}

}  // namespace whorl::solvers
