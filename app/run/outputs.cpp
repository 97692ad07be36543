#include "app/run/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

#include "app/common/stopwatch.hpp"
#include "app/run/plane_means.hpp"
#include "io/src/output/array_file.hpp"

namespace whorl::app {
namespace {

double offset_in_the_box(const io::GridLayout& layout, const solvers::ParticleTable& table,
                         Index id, int axis) {
  const double side = layout.length[axis];
  const double travelled = table.row(id)[solvers::ParticleTable::kPosition + axis];
  if (layout.grid.has_walls(axis)) return travelled;
  return travelled - side * std::floor(travelled / side);
}

}  // namespace

Outputs::Outputs(const Job& job, const SimulationCore& simulation, io::Catalyst* catalyst,
                 RunSummary& summary)
    : job_(job),
      simulation_(simulation),
      view_(simulation.view()),
      catalyst_(catalyst),
      summary_(summary),
      world_(view_.layout().communicator),
      directory_(job.directory),
      snapshots_(directory_, view_.layout()),
      trajectories_(directory_, view_.layout()) {
  world_.on_root([&] {
    for (const ProbeRequest& request : job.probes)
      probes_.emplace_back(file_of(request), request.columns(job.model));
    for (const ImageRequest& request : job.images) directory_.record_image_series(request.series);
    duplicates_.emplace(directory_);
    for (const Index step : directory_.checkpoints().steps()) checkpoints_.insert(step);
  });
  if (job.statistics)
    world_.on_root([&] { series_.emplace(directory_.statistics(), job.statistics->columns); });
}

std::vector<std::string> Outputs::write(std::optional<Instant> before,
                                        const solvers::Means& means) {
  const Clock& clock = simulation_.clock();
  const Instant now = clock.now();
  const auto due = [&](const OutputSchedule& schedule) {
    return !before || clock.finished() || schedule.due(*before, now, clock.span());
  };
  // A run that resumes at its end keeps the files that it has of that step.
  const auto is_new = [&](const io::StepFolder& folder) {
    std::error_code ignored;
    return before || !world_.any(world_.is_root() && exists(folder.file(now.step), ignored));
  };
  bool is_first = true;
  const auto timed = [&](const std::string& phase, const auto& work) {
    const Stopwatch watch;
    if (std::exchange(is_first, false)) summary_.require_directory_in_place();
    work();
    summary_.seconds_in(phase) += watch.seconds();
  };

  // The particles come first, since they can use the velocity that the step left in the pipeline.
  if (job_.particles && due(job_.particles->schedule) && is_new(directory_.particles()))
    timed("particles", [&] { write_particles(now, *job_.particles); });
  for (std::size_t i = 0; i < job_.probes.size(); ++i) {
    if (due(job_.probes[i].schedule)) timed("probes", [&] { write_probes(now, means.step.dt, i); });
  }
  std::vector<double> row;
  if (job_.statistics && due(job_.statistics->schedule))
    timed("statistics", [&] { row = write_statistics(now, means); });
  const auto triggered = [&](const auto& request) {
    return request &&
           (due(request->schedule) || (request->when && !row.empty() && request->when->holds(row)));
  };
  for (const AnalysisRequest& analysis : job_.analyses) {
    if (due(analysis.schedule) && is_new(directory_.analysis(analysis.name)))
      timed(analysis.name, [&] { write_analysis(now, analysis); });
  }
  if (job_.profiles && due(job_.profiles->schedule) && is_new(directory_.analysis("profiles")))
    timed("profiles", [&] { write_profiles(now, *job_.profiles); });
  if (triggered(job_.snapshots) && is_new(directory_.snapshots())) {
    timed("snapshots", [&] {
      snapshots_.write(now, point_fields(job_.snapshots->fields), job_.snapshots->options);
    });
  }
  for (const ImageRequest& image : job_.images) {
    const io::StepFolder folder = directory_.images(image.series);
    if (!due(image.schedule) || !is_new(folder)) continue;
    timed("images", [&] {
      io::write_image(folder.file(now.step), view_.layout(), now, view_.point_field(image.field),
                      image.options);
    });
  }
  std::vector<std::string> problems;
  if (triggered(job_.catalyst) && (before || !has_extracts_of(now.step))) {
    timed("catalyst",
          [&] { problems = catalyst_->show(now, point_fields(job_.catalyst->fields)); });
    summary_.seconds_in("catalyst") -= catalyst_->hand_over_seconds();
    summary_.seconds_in("catalyst_hand_over") += catalyst_->hand_over_seconds();
  }
  if (duplicates_) duplicates_->remove_files_up_to(now.step);
  return problems;
}

bool Outputs::has_extracts_of(Index step) const {
  bool found = false;
  world_.on_root([&] {
    for (const auto& file : directory_.extracts().list()) found = found || file.first == step;
  });
  return world_.any(found);
}

void Outputs::finish() {
  if (duplicates_) duplicates_->remove_rows_and_folders();
}

std::vector<io::PointField> Outputs::point_fields(const std::vector<std::string>& names) const {
  std::vector<io::PointField> fields;
  for (const std::string& name : names) fields.push_back(view_.point_field(name));
  return fields;
}

std::vector<double> Outputs::write_statistics(Instant now, const solvers::Means& means) {
  std::vector<double> values = simulation_.statistics(means, job_.statistics->extra);
  world_.on_root([&] { series_->append(now, means.step.dt, values); });
  values.insert(values.begin(), {static_cast<double>(now.step), now.time, means.step.dt});
  return values;
}

void Outputs::write_probes(Instant now, double dt, std::size_t request) {
  const ProbeRequest& probes = job_.probes[request];
  std::vector<std::array<double, 3>> asked;
  if (world_.is_root()) {
    for (const solvers::NamedPoint& point : probes.points) asked.push_back(point.position);
  }
  std::vector<double> row;
  for (const std::string& field : probes.fields)
    std::ranges::copy(view_.solver().sample(field, asked), std::back_inserter(row));
  world_.on_root([&] { probes_[request].append(now, dt, row); });
}

void Outputs::write_particles(Instant now, const ParticleRequest& request) {
  using Table = solvers::ParticleTable;
  const solvers::ParticleTable table = view_.solver().particles();
  const auto from = [&table](int first) {
    return [&table, first](Index id, int axis) { return table.row(id)[first + axis]; };
  };
  const auto in_the_box = [&](Index id, int axis) {
    return view_.layout().origin[axis] + offset_in_the_box(view_.layout(), table, id, axis);
  };
  const auto as_travelled = [&](Index id, int axis) {
    return view_.layout().origin[axis] + table.row(id)[Table::kPosition + axis];
  };
  io::ParticleView particles{{},
                             table.ids,
                             {{"position", in_the_box},
                              {"unwrapped_position", as_travelled},
                              {"velocity", from(Table::kVelocity)},
                              {"fluid_velocity", from(Table::kFluid)}}};
  for (const solvers::ParticleGroup& group : job_.model.particles)
    particles.groups.push_back({group.name, group.count});
  for (const std::string& field : request.fields)
    particles.quantities.push_back(at_particles(field, table));
  trajectories_.write(now, particles);
}

io::ParticleView::Quantity Outputs::at_particles(const std::string& field,
                                                 const solvers::ParticleTable& table) const {
  std::vector<std::array<double, 3>> positions(table.ids.size());
  for (Index id = table.ids.begin; id < table.ids.end; ++id) {
    for (int axis = 0; axis < job_.model.domain.dimensions(); ++axis)
      positions[id - table.ids.begin][axis] = offset_in_the_box(view_.layout(), table, id, axis);
  }
  const int components = job_.model.diagnostics.observable(field).components;
  auto value = [values = view_.solver().sample(field, positions), first = table.ids.begin,
                components](Index id, int c) {
    return c < components ? values[(id - first) * components + c] : 0.0;
  };
  return {field, std::move(value), io::particle_columns(components)};
}

void Outputs::write_profiles(Instant now, const ProfileRequest& request) {
  const io::GridLayout& layout = view_.layout();
  const Index points = layout.grid.points(request.axis);
  std::vector<double> coordinates(points);
  for (Index i = 0; i < points; ++i) coordinates[i] = layout.coordinate(request.axis, i);
  std::vector<io::NamedArray> arrays{{std::string(1, "xyz"[request.axis]), coordinates, 0}};
  std::list<std::vector<double>> profiles;
  for (const io::PointField& field : point_fields(request.fields)) {
    profiles.push_back(plane_means(layout, field, request.axis));
    arrays.push_back({field.name, profiles.back(), field.components > 1 ? points : 0});
    if (field.name != "velocity" || request.reynolds_stresses.empty()) continue;
    auto stresses = plane_covariances(layout, field, request.axis, profiles.back());
    for (std::size_t n = 0; n < stresses.size(); ++n) {
      profiles.push_back(std::move(stresses[n]));
      arrays.push_back({request.reynolds_stresses.at(n), profiles.back(), 0});
    }
  }
  io::write_array_file(directory_.analysis("profiles").file(now.step), world_, now, arrays);
}

void Outputs::write_analysis(Instant now, const AnalysisRequest& analysis) {
  const std::vector<solvers::Array> results = analysis.compute(view_.solver());
  std::vector<io::NamedArray> arrays;
  for (const solvers::Array& result : results)
    arrays.push_back({result.name, result.values, result.rows});
  io::write_array_file(directory_.analysis(analysis.name).file(now.step), world_, now, arrays);
}

std::optional<Averages> Outputs::averages() const {
  if (!series_ || !job_.statistics || !job_.model.equations.is_driven()) return std::nullopt;
  const solvers::Model& model = job_.model;
  const std::string mean_field = "physics.magnetic.mean_field";
  const RunTraits traits{
      model.audit_rules.settling,
      model.audit_rules.budget ? model.diagnostics.name_of(model.audit_rules.budget->energy)
                               : "energy",
      model.domain.dimensions(), view_.layout().single_precision,
      job_.settings.has(mean_field) && std::ranges::any_of(job_.settings.list<double>(mean_field),
                                                           [](double b) { return b != 0; })};
  // Averaging would interpolate across a gap in the rows, so it starts after the last gap. A gap of
  // less than a hundredth of the run is harmless, and is ignored.
  constexpr double kNegligibleGap = 0.01;
  std::optional<double> after;
  for (const SeriesGap& gap : summary_.series_gaps()) {
    if (gap.file == directory_.statistics().filename() &&
        gap.to - gap.from > kNegligibleGap * (gap.to - job_.span.start.time))
      after = std::max(gap.to, after.value_or(gap.to));
  }
  const auto replay = [&](const RowVisitor& visit) {
    series_->read([&](double time, std::span<const double> values) {
      if (!after || time >= *after) visit(time, values);
    });
  };
  std::optional<Averages> averages = average_over_time(replay, job_.statistics->columns, traits);
  if (averages) averages->gap_until = after;
  return averages;
}

void Outputs::write_checkpoint() {
  const Clock& clock = simulation_.clock();
  summary_.require_directory_in_place();
  const io::StepFolder folder = directory_.checkpoints();
  const io::Path path = folder.file(clock.now().step);
  if (job_.statistics) world_.on_root([&] { io::sync_file(directory_.statistics()); });
  world_.on_root([&] {
    for (const ProbeRequest& request : job_.probes) io::sync_file(file_of(request));
  });
  simulation_.write_checkpoint(path, job_.deck_text(), job_.branch);
  if (!job_.checkpoints) return;
  world_.on_root([&] {
    checkpoints_.insert(clock.now().step);
    for (; std::ssize(checkpoints_) > job_.checkpoints->keep;
         checkpoints_.erase(checkpoints_.begin()))
      remove(folder.file(*checkpoints_.begin()));
  });
}

}  // namespace whorl::app
