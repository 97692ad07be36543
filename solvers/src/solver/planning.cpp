// What a model asks of the pipeline, and what it will cost each rank.
#include <algorithm>

#include "fftcore/src/execution/point_scratch.hpp"
#include "solvers/src/diagnostics/spectra.hpp"
#include "solvers/src/runtime/term_evaluator.hpp"
#include "solvers/src/solver/solver.hpp"
#include "solvers/src/stepping/implicit_vectors.hpp"
#include "solvers/src/stepping/integrator_traits.hpp"
#include "solvers/src/stepping/runge_kutta_integrator.hpp"
#include "solvers/src/stepping/schemes.hpp"
#include "solvers/src/stepping/tabulated_stages.hpp"

namespace whorl::solvers {
namespace {

int stored_components(const Model& model) {
  const IntegratorTraits traits = IntegratorTraits::of(model);
  return traits.state_arrays * model.equations.components + traits.other_components +
         tabulated_components(model) + model.diagnostics.output_components;
}

}  // namespace

fft::Plan make_plan(const Model& model, bool single_precision, const fft::Execution& execution,
                    const fft::Cluster& cluster) {
  fft::FieldCounts capacity = TermSet::of_step(model).field_counts();
  for (const ScalarInMedium& scalar : model.equations.scalars_in_media)
    capacity.to_modes += scalar.pore_mask ? 1 : 0;
  capacity.to_points = std::max(capacity.to_points, model.diagnostics.widest);
  for (const Field& field : model.equations.fields) {
    capacity.to_points = std::max(capacity.to_points, field.components);
    capacity.to_modes = std::max(capacity.to_modes, field.components);
  }
  for (const TransformPair& pair : model.equations.input_transform_pairs) {
    capacity.to_points = std::max(capacity.to_points, pair.to_points);
    capacity.to_modes = std::max(capacity.to_modes, pair.to_modes);
  }
  for (const PhysicalAverage& average : model.diagnostics.physical_averages) {
    capacity.to_points = std::max(capacity.to_points, average.field_counts().to_points);
    capacity.to_modes = std::max(capacity.to_modes, average.products);
    for (const TransformPair& pair : average.transform_pairs) {
      capacity.to_points = std::max(capacity.to_points, pair.to_points);
      capacity.to_modes = std::max(capacity.to_modes, pair.to_modes);
    }
  }
  for (const PhysicalAverage& average : model.diagnostics.row_physical_averages) {
    capacity.to_points = std::max(capacity.to_points, average.field_counts().to_points);
    capacity.to_modes = std::max(capacity.to_modes, average.products);
  }
  // A particle has a request for interpolation on the device, and the sums that answer it.
  constexpr double kDeviceBytesPerParticle = 80;
  const double particles =
      kDeviceBytesPerParticle * static_cast<double>(model.count_particles()) / cluster.ranks();
  // Spectra keep two copies of the sums of each shell, for up to three kinds of shell.
  const double spectra = std::min(count_shells(model.domain), kMostShells) *
                         (model.domain.dimensions() > 1 ? 3 : 1) *
                         static_cast<double>(model.diagnostics.spectra.size() * 2 *
                                             ExactAccumulator::kSumSlots * sizeof(std::uint64_t));
  // This allows for the other sums, the histograms, and the list of the forced modes.
  constexpr double kSmallArrays = 4 << 20;
  const double histograms = model.diagnostics.joint_distributions.empty() ? 0 : kSmallArrays;
  fft::CallerMemory memory{stored_components(model), scratch_fields(model),
                           kSmallArrays + histograms + particles + spectra,
                           static_cast<int>(model.equations.media.size())};
  const int lanes = single_precision ? kLanes<float> : kLanes<double>;
  fft::Plan plan(model.domain.grid, lanes, capacity, execution, cluster, memory);
  // The size of a tile is known only now. With less memory left, it can only shrink.
  const double scratch = exec::PointScratch::of(plan, model.diagnostics.point_scratch).device;
  if (scratch == 0) return plan;
  memory.other_bytes += scratch;
  return {model.domain.grid, lanes, capacity, execution, cluster, memory};
}

double machine_epsilon(const fft::Plan& plan) {
  const fft::Transport transport = plan.execution().transport;
  const bool sends = plan.cluster().ranks() > 1 && transport != fft::Transport::native;
  if (sends && transport != fft::Transport::float32) return 0x1p-10;
  return sends || plan.single_precision() ? 0x1p-23 : 0x1p-52;
}

int stages_per_step(const Model& model) { return IntegratorTraits::of(model).stages; }

int transforms_per_stage(const Model& model) {
  const fft::FieldCounts counts = TermSet::of_step(model).field_counts();
  int transforms = counts.to_points + counts.to_modes;
  for (const TransformPair& pair : model.equations.input_transform_pairs)
    transforms += pair.to_modes + pair.to_points;
  return transforms;
}

std::vector<fft::RankLoad> step_loads(const Model& model, const fft::Plan& plan) {
  // The initial state is made on the host, which needs room for it and for one more field.
  const exec::StoredFields fields{
      .modes = stored_components(model) + cached_factor_components(model),
      .mirrored = model.equations.components +
                  std::ranges::max(model.equations.fields, {}, &Field::components).components,
      .points = static_cast<int>(model.equations.media.size()),
      .with_parities =
          model.equations.components *
          (IntegratorTraits::of(model).state_arrays -
           (model.time_scheme.is_implicit() && !model.equations.is_linear() ? kImplicitVectors
                                                                            : 0))};
  const auto stages =
      model.time_scheme.is_imex()
          ? stages_per_step(model)
          : std::max(1, static_cast<int>(find_scheme(model.time_scheme.name).stages.size()));
  std::vector<fft::RankLoad> loads = plan.loads(TermSet::of_step(model).field_counts(), stages);
  // This includes the copies that sorting, interpolating and writing make.
  constexpr double kHostBytesPerParticle = 540;
  for (int rank = 0; rank < std::ssize(loads); ++rank) {
    const auto points = static_cast<double>(fft::volume(plan.decomposition().point_box(rank)));
    loads[rank].memory += exec::host_bytes(plan, rank, fields) +
                          points / plan.grid().total_points() * kHostBytesPerParticle *
                              static_cast<double>(model.count_particles());
    loads[rank].memory += exec::PointScratch::of(plan, model.diagnostics.point_scratch).host;
  }
  return loads;
}

}  // namespace whorl::solvers
