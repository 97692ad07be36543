#include "solvers/src/particles/particles.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "solvers/src/model/counter_rng.hpp"

namespace whorl::solvers {
namespace {

// Sorting only improves cache locality, and a particle takes many steps to leave its tile.
constexpr Index kStepsBetweenSorts = 32;

/// The coefficients of the exact solution of the drag equation over one step. They are functions of
/// z = dt / response_time, and their defaults are the limits for tracers, where z is infinite.
struct Relaxation {
  Relaxation(double dt, double response_time) {
    const double z = dt / response_time;
    if (std::isinf(z)) return;
    const bool small = z < 1e-3;
    relaxed = -std::expm1(-z);
    phi1 = relaxed / z;
    phi2 = small ? 0.5 - z / 6 * (1 - z / 4 * (1 - z / 5)) : (1 - phi1) / z;
    one_minus_phi1 = small ? z * phi2 : 1 - phi1;
  }

  double relaxed = 1;         ///< 1 - exp(-z)
  double phi1 = 0;            ///< (1 - exp(-z)) / z
  double one_minus_phi1 = 1;  ///< 1 - phi1
  double phi2 = 0;            ///< (1 - phi1) / z
};

/// A particle's step along one axis.
struct AxisStep {
  /// How far it has moved after this share of the step.
  double distance(double share) const {
    const Relaxation part(share * dt, response_time);
    return share * dt *
           (part.phi1 * velocity + part.one_minus_phi1 * terminal +
            (0.5 - part.phi2) * share * change);
  }

  /// The share of the step after which it has moved by `gap`. The whole step must take it further
  /// in the direction `outward`, which is 1 or -1.
  double share_to_cover(double gap, double outward) const {
    constexpr int kBisections = 40;
    double before = 0;
    double after = 1;
    for (int i = 0; i < kBisections; ++i) {
      const double middle = (before + after) / 2;
      (outward * (distance(middle) - gap) > 0 ? after : before) = middle;
    }
    return before;
  }

  double dt;
  double response_time;
  double gravity;
  double start;     ///< the position before the step
  double velocity;  ///< before the step
  double terminal;  ///< the velocity to which the particle relaxes at first
  double change;    ///< of the fluid's velocity over the step
};

/// Brings back a particle whose step has ended beyond a wall, at zero or at `length`. The flow goes
/// on there as its mirror image, so the mirror image of the step is that of an elastic rebound.
/// Only gravity must first be reversed for the time after the impact.
void rebound(const AxisStep& step, double length, double& position, double& velocity,
             double& last_fluid) {
  const double wall = position < 0 ? 0 : length;
  const double outward = position < 0 ? -1 : 1;
  const bool was_at_rest = step.response_time > 0 && step.start == wall && step.velocity == 0;
  if (step.gravity != 0 && !was_at_rest) {
    const double rest = step.dt * (1 - step.share_to_cover(wall - step.start, outward));
    const Relaxation after(rest, step.response_time);
    const double settling = step.response_time * step.gravity;
    position -= 2 * settling * rest * after.one_minus_phi1;
    velocity -= 2 * settling * after.relaxed;
  }
  if (was_at_rest || outward * (position - wall) <= 0) {
    position = wall;
    velocity = last_fluid = 0;
    return;
  }
  position = std::clamp(2 * wall - position, 0.0, length);
  velocity = -velocity;
  last_fluid = -last_fluid;
}

}  // namespace

CarrierVelocity CarrierVelocity::of(const Model& model) {
  int first = 0;
  for (const Observable& input : model.equations.inputs) {
    if (input.name == "velocity") return {input, first};
    first += input.components;
  }
  throw std::logic_error("a model with particles must have the input 'velocity'");
}

Particles::Particles(const Model& model, const fft::Decomposition& decomposition,
                     const fft::Communicator& communicator)
    : model_(model), communicator_(communicator), locator_(model.domain, decomposition) {
  for (const ParticleGroup& group : model.particles)
    group_ends_.push_back((group_ends_.empty() ? 0 : group_ends_.back()) + group.count);
}

std::size_t Particles::group_of(Index id) const {
  return std::ranges::upper_bound(group_ends_, id) - group_ends_.begin();
}

void Particles::place_group(std::size_t g, ParticleTable& table) const {
  const ParticleGroup& group = model_.particles[g];
  const Index first = group_ends_[g] - group.count;
  const fft::Range ids = fft::intersect(table.ids, {first, group_ends_[g]});
  if (ids.empty()) return;
  if (group.read_start) {
    std::vector<double> offsets(3 * ids.size());
    group.read_start({ids.begin - first, ids.end - first}, offsets);
    for (Index id = ids.begin; id < ids.end; ++id)
      std::copy_n(&offsets[3 * (id - ids.begin)], 3, table.row(id) + ParticleTable::kPosition);
    return;
  }
  const CounterRng generator(model_.seed, "particles " + group.name);
  for (Index id = ids.begin; id < ids.end; ++id) {
    for (int axis = 0; axis < model_.domain.dimensions(); ++axis) {
      const double fraction = generator.uniform({id - first, 0, 0}, 0, axis)[0];
      table.row(id)[axis] = std::lerp(group.region[axis][0], group.region[axis][1], fraction);
    }
  }
}

void Particles::seed() {
  ParticleTable table = ParticleTable::share_of(model_, communicator_);
  communicator_.together([&] {
    for (std::size_t g = 0; g < group_ends_.size(); ++g) place_group(g, table);
  });
  last_dt = 0;
  restore(table);
}

void Particles::restore(const ParticleTable& table) {
  positions_.clear();
  attributes_.clear();
  for (Index id = table.ids.begin; id < table.ids.end; ++id) {
    const auto vector_at = [row = table.row(id)](int first) {
      return Position{row[first], row[first + 1], row[first + 2]};
    };
    positions_.push_back(vector_at(ParticleTable::kPosition));
    attributes_.push_back(
        {id, vector_at(ParticleTable::kVelocity), vector_at(ParticleTable::kLastFluid)});
  }
  migrate();
  sort_by_cell();
}

Position Particles::fluid_at(std::size_t i) const {
  const int dimensions = model_.domain.dimensions();
  const double* const u = &fluid_[i * dimensions];
  return {u[0], dimensions > 1 ? u[1] : 0, dimensions == 3 ? u[2] : 0};
}

// All particles start with the fluid's velocity, and tracers always have it.
Position Particles::velocity_of(std::size_t i) const {
  const bool follows =
      last_dt == 0 || model_.particles[group_of(attributes_[i].id)].response_time == 0;
  return follows ? fluid_at(i) : attributes_[i].velocity;
}

ParticleTable Particles::table() const {
  struct Entry {
    Index id;
    std::array<Position, ParticleTable::kColumns / 3> values;
  };
  const fft::Partition shares{{0, model_.count_particles()}, communicator_.size()};
  std::vector<Index> ends;
  for (int rank = 0; rank < communicator_.size(); ++rank) ends.push_back(shares[rank].end);
  std::vector<std::vector<Entry>> rows(ends.size());
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    rows[std::ranges::upper_bound(ends, attributes_[i].id) - ends.begin()].push_back(
        {attributes_[i].id,
         {positions_[i], velocity_of(i), fluid_at(i), attributes_[i].last_fluid}});
  }
  ParticleTable table = ParticleTable::share_of(model_, communicator_);
  Index found = 0;
  for (const std::vector<Entry>& from_rank : communicator_.all_to_all(rows)) {
    found += std::ssize(from_rank);
    for (const Entry& row : from_rank) {
      for (int column = 0; column < ParticleTable::kColumns; ++column)
        table.row(row.id)[column] = row.values[column / 3][column % 3];
    }
  }
  if (communicator_.any(found != table.ids.size()))
    throw fft::CollectiveError("particles were lost or duplicated; please report this");
  return table;
}

void Particles::advance(double dt) {
  std::vector<Relaxation> relaxations;
  for (const ParticleGroup& group : model_.particles)
    relaxations.emplace_back(dt, group.response_time);
  const Domain& domain = model_.domain;
  const std::array has_walls{domain.grid.has_walls(0), domain.grid.has_walls(1),
                             domain.grid.has_walls(2)};
  const double step_ratio = last_dt > 0 ? dt / last_dt : 0;
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    Attributes& particle = attributes_[i];
    const std::size_t g = group_of(particle.id);
    const ParticleGroup& group = model_.particles[g];
    const auto [relaxed, phi1, one_minus_phi1, phi2] = relaxations[g];
    const Position fluid = fluid_at(i);
    if (last_dt == 0) particle.velocity = fluid;
    for (int axis = 0; axis < 3; ++axis) {
      const double change = step_ratio * (fluid[axis] - particle.last_fluid[axis]);
      const double terminal = fluid[axis] + group.response_time * group.gravity[axis];
      double& velocity = particle.velocity[axis];
      double& position = positions_[i][axis];
      const double start = position;
      const double start_velocity = velocity;
      position += dt * (phi1 * velocity + one_minus_phi1 * terminal + (0.5 - phi2) * change);
      velocity += relaxed * (terminal - velocity) + one_minus_phi1 * change;
      particle.last_fluid[axis] = fluid[axis];
      if (has_walls[axis] && (position < 0 || position > domain.length[axis])) {
        rebound(
            {dt, group.response_time, group.gravity[axis], start, start_velocity, terminal, change},
            domain.length[axis], position, velocity, particle.last_fluid[axis]);
      }
    }
  }
  last_dt = dt;
  migrate();
  if (++steps_ % kStepsBetweenSorts == 0) sort_by_cell();
}

void Particles::shift_history(const std::vector<double>& before) {
  const auto dimensions = static_cast<std::size_t>(model_.domain.dimensions());
  for (std::size_t n = 0; n < attributes_.size() * dimensions; ++n)
    attributes_[n / dimensions].last_fluid[n % dimensions] += fluid_[n] - before[n];
}

// The frequency of the fluid's velocity along the paths is estimated from its change in the last
// step. It is bounded by the sum of the rates at which particles cross the shortest waves and at
// which the flow is forced and damped. That bound is used in the first step, and caps the estimate
// when the flow passes through rest.
void Particles::limit(TimestepLimits& limits, const Means& means) const {
  const Vector<double> cells = model_.domain.inverse_spacing();
  ReproducibleReduction changes = ReproducibleReduction::of_sums({}, std::ssize(model_.particles));
  double crossing = 0;
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    const std::size_t g = group_of(attributes_[i].id);
    const Position fluid = fluid_at(i);
    double change = 0;
    double slip = 0;
    for (int axis = 0; axis < 3; ++axis) {
      change += std::pow(fluid[axis] - attributes_[i].last_fluid[axis], 2);
      if (last_dt != 0 && model_.particles[g].response_time > 0)
        slip += std::abs(attributes_[i].velocity[axis] - fluid[axis]) * cells[axis];
    }
    changes.accumulator().add(0, static_cast<Index>(g), change);
    crossing = std::max(crossing, slip);
  }
  crossing = communicator_.max(crossing);

  const std::vector<double> sums = changes.take_sums(communicator_);
  double largest_change = 0;
  for (std::size_t g = 0; g < sums.size(); ++g) {
    const ParticleGroup& group = model_.particles[g];
    largest_change =
        std::max(largest_change, std::sqrt(sums[g] / static_cast<double>(group.count)));
    const double fall = std::sqrt(group.gravity.squared() * cells.squared());
    crossing = std::max(crossing, std::min(std::sqrt(fall), group.response_time * fall));
  }
  const double non_advective = limits.non_advective;
  limits.non_advective = std::max(non_advective, crossing);
  if (!model_.diagnostics.flow_means) return limit_by_paths_alone(limits, largest_change, crossing);
  const FlowMeans& flow = *model_.diagnostics.flow_means;
  const double speed = std::sqrt(2 * means[flow.fluctuation_energy] + 2e-4 * means[flow.energy]);
  const double highest =
      model_.domain.frequency_per_courant() * (limits.courant + non_advective + crossing) +
      ratio_or_zero(means[flow.dissipation], means[flow.energy]) +
      (model_.audit_rules.budget ? model_.audit_rules.budget->wave_frequency : 0);
  limits.particles_at_most = highest;
  limits.particles =
      last_dt > 0 ? std::min(highest, ratio_or_zero(largest_change, speed * last_dt)) : highest;
}

// Without the means of a flow, the change is relative to the root mean square speed of the fluid at
// the particles. As that passes through zero, the frequency is bounded by the rate at which the
// acceleration would take a particle from rest across the shortest wave.
void Particles::limit_by_paths_alone(TimestepLimits& limits, double change, double slip) const {
  const Vector<double> cells = model_.domain.inverse_spacing();
  ReproducibleReduction squares = ReproducibleReduction::of_sums({}, 1);
  double fastest = 0;
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    const auto [u, v, w] = fluid_at(i);
    squares.accumulator().add(0, 0, u * u + v * v + w * w);
    fastest =
        std::max(fastest, std::abs(u) * cells.x + std::abs(v) * cells.y + std::abs(w) * cells.z);
  }
  const double speed = std::sqrt(squares.take_sums(communicator_).front() /
                                 static_cast<double>(model_.count_particles()));
  fastest = communicator_.max(fastest);
  limits.non_advective = std::max(limits.non_advective, fastest);
  const double per_courant = model_.domain.frequency_per_courant();
  limits.particles = limits.particles_at_most = per_courant * (fastest + slip);
  if (last_dt <= 0) return;
  const double acceleration = change / last_dt;
  limits.particles += std::sqrt(acceleration * per_courant * std::sqrt(cells.squared()));
  limits.particles_at_most = limits.particles;
  if (speed > 0) limits.particles = std::min(limits.particles, acceleration / speed);
}

void Particles::migrate() {
  if (communicator_.size() == 1) return;
  std::vector<std::vector<Migrant>> leaving(communicator_.size());
  for (std::size_t i = positions_.size(); i-- > 0;) {
    const auto [x, y, z] = locator_.locate(positions_[i]).cell;
    const int owner = locator_.owner(y, z);
    if (owner == communicator_.rank()) continue;
    leaving[owner].push_back({positions_[i], attributes_[i]});
    positions_[i] = positions_.back();
    attributes_[i] = attributes_.back();
    positions_.pop_back();
    attributes_.pop_back();
  }
  for (const std::vector<Migrant>& arrivals : communicator_.all_to_all(leaving)) {
    for (const Migrant& particle : arrivals) {
      positions_.push_back(particle.position);
      attributes_.push_back(particle.attributes);
    }
  }
}

void Particles::sort_by_cell() {
  std::vector<std::pair<Index, std::size_t>> order;
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    const auto [x, y, z] = locator_.locate(positions_[i]).cell;
    order.emplace_back(z * model_.domain.grid.points(1) + y, i);
  }
  std::ranges::sort(order);
  const auto reorder = [&]<class V>(std::vector<V>& values) {
    std::vector<V> sorted;
    sorted.reserve(values.size());
    for (const auto& [row, i] : order) sorted.push_back(values[i]);
    values.swap(sorted);
  };
  reorder(positions_);
  reorder(attributes_);
}

}  // namespace whorl::solvers
