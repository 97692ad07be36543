// The deck's `output` block.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cadence.hpp"
#include "io/image.hpp"
#include "io/snapshots.hpp"
#include "options/settings.hpp"
#include "solvers/model.hpp"

namespace whorl::app {

struct SnapshotRequest {
  Cadence cadence;
  std::vector<std::string> fields;
  io::SnapshotOptions options;
};

struct ImageRequest {
  Cadence cadence;
  std::string field;
  io::ImageOptions options;
};

struct CheckpointRequest {
  Cadence cadence;
  double every_wall_seconds;
  Index keep;
};

// Each gives nothing if its output is off, writes defaults that depend on other keys back to
// `settings`, and throws options::DeckError.
std::optional<Cadence> read_statistics(options::Settings& settings);
std::optional<SnapshotRequest> read_snapshots(options::Settings& settings,
                                              const solvers::Model& model);
std::optional<ImageRequest> read_images(options::Settings& settings, const solvers::Model& model);
std::optional<CheckpointRequest> read_checkpoints(const options::Settings& settings);

}  // namespace whorl::app
