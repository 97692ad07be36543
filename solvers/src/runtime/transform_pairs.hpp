// Runs a TransformPair: a plane sweep and a column sweep that turn one set of inputs into another.
#pragma once

#include <cmath>

#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// Collective. Takes the `field_counts.to_points` inputs in the pipeline through one pair.
/// Returns `field_counts` with the number of inputs that the pipeline then holds.
template <Real T>
fft::FieldCounts run_transform_pair(Workspace<T>& workspace, const TransformPair& transform_pair,
                                    fft::FieldCounts field_counts) {
  workspace.sweep_planes(
      {field_counts.to_points, transform_pair.to_modes, field_counts.exact,
       transform_pair.product_parities},
      [&](const PointFields<T>& run) {
        for (const PointLoop& loop : transform_pair.at_points) loop.in<T>()(run);
      },
      fft::Extent::folded);
  workspace.sweep({transform_pair.to_points, transform_pair.to_modes, field_counts.exact,
                   transform_pair.input_parities},
                  [&](const BlockFields<T>& tile) {
                    for (const ModeLoop& loop : transform_pair.at_modes)
                      loop.in<T>()(tile.block, tile.arriving, tile.leaving);
                  });
  field_counts.to_points = transform_pair.to_points;
  return field_counts;
}

/// Collective. Returns the highest frequency that the model's FrequencyBound allows, or zero if it
/// has none.
template <Real T>
double bound_frequency(Workspace<T>& workspace) {
  if (!workspace.model.timestep_rules.frequency_bound) return 0;
  const FrequencyBound& bound = *workspace.model.timestep_rules.frequency_bound;
  if (!bound.at_points) return std::sqrt(bound.from_media(workspace.media.ranges()));
  fft::FieldCounts field_counts{.exact = true};
  for (const TransformPair& transform_pair : bound.transform_pairs)
    field_counts = run_transform_pair(workspace, transform_pair, field_counts);
  ReproducibleReduction peak(workspace.execution_space(), 1);
  const PeakLoop& square = *bound.at_points;
  workspace.sweep_planes(
      field_counts, [&](const PointFields<T>& run) { square.in<T>()(run, peak.accumulator()); });
  return std::sqrt(peak.take_peaks(workspace.communicator).front());
}

}  // namespace whorl::solvers
