// The outputs that keep a sample of the fields: their values on a plane, at probes or at particles,
// or their means over planes. These functions follow the rules of those in output_requests.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/deck/output_schedule.hpp"
#include "io/src/image/image.hpp"
#include "options/src/option.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::app {

/// One series of pictures.
struct ImageRequest {
  OutputSchedule schedule;
  std::string field;
  io::ImageOptions options;
  std::string series;  ///< see io::RunDirectory::images()
};

/// A time series of fields at fixed positions.
struct ProbeRequest {
  /// Their names, ordered by field, then point, then component.
  std::vector<std::string> columns(const solvers::Model& model) const;

  bool seismograms;  ///< whether it goes to seismograms.csv and not to probes.csv
  OutputSchedule schedule;
  std::vector<std::string> fields;
  std::vector<solvers::NamedPoint> points;  ///< read_point_files() adds those of a file
};

struct ParticleRequest {
  OutputSchedule schedule;
  std::vector<std::string> fields;  ///< to be interpolated to the particles
};

struct ProfileRequest {
  OutputSchedule schedule;
  std::vector<std::string> fields;
  int axis;
  /// The names of the covariances of the velocity, in the order of plane_covariances(), or none.
  std::vector<std::string> reynolds_stresses{};
};

/// The most probes that a file may have.
inline constexpr Index kMostProbes = 10'000;

options::OptionTable image_options();
options::OptionTable probe_options();
options::OptionTable particle_output_options();
options::OptionTable profile_options();

std::vector<ImageRequest> read_images(options::Settings& settings, solvers::Model& model);
std::vector<ProbeRequest> read_probes(options::Settings& settings, solvers::Model& model);
std::optional<ParticleRequest> read_particle_output(const options::Settings& settings,
                                                    solvers::Model& model);
std::optional<ProfileRequest> read_profiles(options::Settings& settings, solvers::Model& model);

}  // namespace whorl::app
