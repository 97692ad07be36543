#include "app/planning/disk_use.hpp"

#include "app/deck/compute.hpp"
#include "io/src/output/trajectories.hpp"

namespace whorl::app {
namespace {

constexpr double kHeaderBytes = 3 << 10;

// This is a double, since the volume of a grid may overflow an integer.
double volume_of(const fft::Box& box) {
  double volume = 1;
  for (const fft::Range& range : box) volume *= static_cast<double>(range.size());
  return volume;
}

double profile_bytes(const ProfileRequest& request, const solvers::Model& model) {
  const auto column = static_cast<double>(sizeof(double) * model.domain.grid.points(request.axis));
  double bytes = kHeaderBytes + column * static_cast<double>(1 + request.reynolds_stresses.size());
  for (const std::string& name : request.fields)
    bytes += column * model.diagnostics.observable(name).components;
  return bytes;
}

}  // namespace

double bytes_of_particle_fields(const Job& job) {
  if (!job.particles) return 0;
  int columns = 0;
  for (const std::string& name : job.particles->fields)
    columns += io::particle_columns(job.model.diagnostics.observable(name).components);
  return static_cast<double>(job.model.count_particles()) * columns * sizeof(double);
}

double checkpoint_bytes(const Job& job) {
  return kHeaderBytes +
         volume_of(job.model.domain.grid.all_modes()) * job.model.equations.components *
             (wants_single_precision(job.settings) ? 8 : 16) +
         static_cast<double>(job.model.count_particles()) * solvers::ParticleTable::kColumns *
             sizeof(double);
}

double snapshot_bytes(const Job& job) {
  if (!job.snapshots) return 0;
  const io::SnapshotOptions& options = job.snapshots->options;
  int components = 0;
  for (const std::string& name : job.snapshots->fields)
    components += job.model.diagnostics.observable(name).components;
  return kHeaderBytes +
         volume_of(options.in_file(options.box)) * components * static_cast<int>(options.storage);
}

std::vector<DiskUse> disk_use(const Job& job) {
  constexpr double kBytesANumber = 18;
  constexpr double kBytesAPicture = 150 << 10;
  std::vector<DiskUse> uses;
  if (job.statistics) {
    uses.push_back({"statistics", job.statistics->schedule.count(job.span),
                    kBytesANumber * static_cast<double>(job.statistics->columns.size() + 1)});
  }
  for (const AnalysisRequest& analysis : job.analyses)
    uses.push_back({analysis.name, analysis.schedule.count(job.span),
                    kHeaderBytes + sizeof(double) * analysis.numbers});
  if (job.profiles) {
    uses.push_back({"profiles", job.profiles->schedule.count(job.span),
                    profile_bytes(*job.profiles, job.model)});
  }
  for (const ProbeRequest& probes : job.probes) {
    uses.push_back({probes.seismograms ? "seismograms" : "probes", probes.schedule.count(job.span),
                    kBytesANumber * static_cast<double>(probes.columns(job.model).size() + 2)});
  }
  if (job.particles) {
    constexpr double kBytesAParticle = 112;
    uses.push_back({"particles", job.particles->schedule.count(job.span),
                    kHeaderBytes + bytes_of_particle_fields(job) +
                        kBytesAParticle * static_cast<double>(job.model.count_particles())});
  }
  if (job.snapshots)
    uses.push_back({"snapshots", job.snapshots->schedule.count(job.span), snapshot_bytes(job)});
  Index pictures = 0;
  for (const ImageRequest& image : job.images) pictures += image.schedule.count(job.span);
  if (pictures > 0) uses.push_back({"images", pictures, kBytesAPicture});
  if (job.checkpoints) {
    // An old checkpoint is removed only after the new one has been verified.
    const Index most =
        std::clamp<Index>(Clock(job.span).steps_left(), 1, job.checkpoints->keep + 1);
    uses.push_back({"checkpoints", most, checkpoint_bytes(job)});
  }
  return uses;
}

std::optional<double> free_disk_space(const Job& job) {
  std::error_code error;
  io::Path folder = absolute(job.directory, error);
  while (!exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  const std::uintmax_t available = space(folder, error).available;
  return error ? std::nullopt : std::optional(static_cast<double>(available));
}

}  // namespace whorl::app
