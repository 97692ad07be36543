// A deck, checked through and ready to run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cadence.hpp"
#include "clock.hpp"
#include "commands.hpp"
#include "io/image.hpp"
#include "options/settings.hpp"
#include "solvers/model.hpp"

namespace whorl::app {

struct SnapshotRequest {
  Cadence cadence;
  std::vector<std::string> fields;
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

struct Job {
  options::Settings settings;  ///< with every default filled in
  solvers::Model model;
  TimeSpan span;
  io::Path directory;
  std::optional<Cadence> statistics;
  std::optional<SnapshotRequest> snapshots;
  std::optional<ImageRequest> images;
  std::optional<CheckpointRequest> checkpoints;

  std::string deck_text() const;
  /// "navier_stokes on 64 x 64 x 64 points"
  std::string title() const;
};

/// Collective, as only the root reads the file. Allocates no grid and writes nothing. Throws
/// options::DeckError.
Job load_job(const DeckArguments& deck, const std::optional<std::string>& directory,
             const fft::Communicator& world);

}  // namespace whorl::app
