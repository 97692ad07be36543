#include "app/input/projection_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/input/cosine_coefficients.hpp"
#include "options/src/deck_error.hpp"

namespace whorl::app {
namespace {

/// The largest share of the fluctuations' energy that the projection may remove. Data from
/// finite-difference codes loses far less, and a field with two axes swapped far more.
constexpr double kMostDivergentShare = 0.02;

/// Accumulates k . u / |k| for each mode that the run retains, one component at a time. The file's
/// Nyquist modes are left out, since the sign of their wavenumber is ambiguous.
class DivergenceSum {
 public:
  DivergenceSum(const solvers::Domain& domain, const io::GridLayout& layout,
                const std::array<Index, 3>& file_points)
      : domain_(domain), layout_(layout), file_points_(file_points) {}

  void add(int component, const io::Box& box, std::span<const std::complex<double>> modes) {
    const io::Box& mine = layout_.modes;
    along_k_.resize(fft::volume(mine));
    auto mode = modes.begin();
    for (Index z = box[2].begin; z < box[2].end; ++z) {
      for (Index y = box[1].begin; y < box[1].end; ++y) {
        const Index row = (z - mine[2].begin) * mine[1].size() + y - mine[1].begin;
        for (Index x = box[0].begin; x < box[0].end; ++x, ++mode) {
          const solvers::ModeNumber number{x, layout_.grid.mode_number(1, y),
                                           layout_.grid.mode_number(2, z)};
          if (*mode != 0.0 && counts(number))
            add_mode(component, number, *mode, along_k_[row * mine[0].size() + x - mine[0].begin]);
        }
      }
    }
  }

  /// Collective. The share of the fluctuations' energy that the projection removes.
  double share() const {
    // Fluctuations with less than this share of the mean flow's energy may be only rounding errors.
    constexpr double kRounding = 1e-9;
    std::array sums{0.0, fluctuations_, mean_};
    for (const std::complex<double> mode : along_k_) sums[0] += std::norm(mode);
    layout_.communicator.sum(sums);
    return sums[0] > 0 ? sums[0] / std::max(sums[1], kRounding * sums[2]) : 0;
  }

 private:
  bool counts(const solvers::ModeNumber& number) const {
    for (int axis = 0; axis < 3; ++axis) {
      const Index needed = (domain_.grid.has_walls(axis) ? 1 : 2) * std::abs(number.at(axis));
      if (needed >= std::min(file_points_.at(axis), domain_.grid.points(axis))) return false;
    }
    return domain_.grid.keeps(number);
  }

  void add_mode(int component, const solvers::ModeNumber& number, std::complex<double> mode,
                std::complex<double>& along_k) {
    if (number == solvers::ModeNumber{}) {
      mean_ += std::norm(mode);
      return;
    }
    mode *= std::sqrt(domain_.grid.multiplicity(number[0]));
    fluctuations_ += std::norm(mode);
    const solvers::Wavevector<double> k = domain_.wavevector(number);
    along_k += std::array{k.x, k.y, k.z}.at(component) / std::sqrt(k.squared()) * mode;
  }

  const solvers::Domain& domain_;
  const io::GridLayout& layout_;
  std::array<Index, 3> file_points_;
  std::vector<std::complex<double>> along_k_;
  double fluctuations_ = 0;
  double mean_ = 0;
};

/// Returns the share that the projection removes. It also writes the modes to `target`, unless that
/// is null.
double divergent_share(const Job& job, const InitialSource& source, const io::GridLayout& layout,
                       const io::ModeField* target) {
  DivergenceSum sum(job.model.domain, layout, source.resolution());
  std::optional<CosineCoefficients> cosines;
  if (layout.grid.has_chebyshev())
    layout.communicator.together([&] { cosines.emplace(layout.grid, layout.modes); });
  const auto write = [&](int c, const io::Box& box, std::span<const std::complex<double>> modes) {
    layout.communicator.together(
        [&] { cosines ? cosines->add(c, box, modes) : sum.add(c, box, modes); });
    if (target != nullptr) target->write(c, box, modes);
  };
  source.write_to(layout, {source.field().name, source.field().components, nullptr, write});
  for (int c = 0; cosines && c < source.field().components; ++c)
    layout.communicator.together([&] { sum.add(c, cosines->box(), cosines->modes(c)); });
  return sum.share();
}

/// Returns the same share, computed on the smallest grid that has all modes common to the file and
/// the run.
double divergent_share(const Job& job, const InitialSource& source,
                       const fft::Communicator& world) {
  const solvers::Domain& domain = job.model.domain;
  std::vector<Index> points(domain.dimensions());
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const Index signs = domain.grid.has_walls(axis) ? 1 : 2;
    points[axis] =
        std::min(source.resolution().at(axis), signs * domain.grid.highest_mode(axis) + 1);
  }
  const fft::Grid grid(points, fft::Cutoff::nyquist, fft::Numbers::real, domain.grid.bases());
  io::Box mine = grid.all_modes();
  // A Chebyshev series must stay whole.
  fft::Range& planes = mine[grid.column_axis() - (grid.has_chebyshev() ? 1 : 0)];
  planes = fft::Partition{planes, world.size()}[world.rank()];
  return divergent_share(job, source, {world, grid, domain.length, {}, mine, false}, nullptr);
}

/// The other orders of x, y and z, beginning with the reversed one.
std::vector<std::string> other_orders(const std::string& axes) {
  std::string space = axes;
  std::erase_if(space, [](char letter) { return letter < 'x'; });
  std::vector<std::string> orders;
  std::string order = space;
  std::ranges::sort(order);
  do {
    if (order == space) continue;
    std::string other = axes;
    auto next = order.begin();
    for (char& letter : other) letter = letter < 'x' ? letter : *next++;
    const bool is_opposite = std::equal(order.begin(), order.end(), space.rbegin());
    orders.insert(is_opposite ? orders.begin() : orders.end(), other);
  } while (std::ranges::next_permutation(order).found);
  return orders;
}

/// The orders in which the field is solenoidal, the best first. A symmetric flow can have several.
std::vector<std::string> axes_that_fit(const Job& job, const InitialSource& source,
                                       const fft::Communicator& world) {
  constexpr Index kMostPointsToTryAll = Index{1} << 21U;
  const auto [nx, ny, nz] = source.points();
  std::vector<std::string> fitting;
  double least = HUGE_VAL;
  for (const std::string& axes : other_orders(source.axes())) {
    try {
      const double share = divergent_share(job, source.with_axes(axes), world);
      // A later order must be clearly better to come first, so that rounding never decides.
      if (share <= kMostDivergentShare)
        fitting.insert(share < least / 2 - 1e-9 ? fitting.begin() : fitting.end(), axes);
      least = std::min(least, share);
    } catch (const options::DeckError&) {
      continue;  // the coordinates do not fit this order
    }
    if (nx * ny * nz > kMostPointsToTryAll) break;
  }
  return fitting;
}

std::string remedy_for(const InitialSource& source, const std::vector<std::string>& fitting) {
  if (source.axes().empty()) return "check that it is meant for this box";
  if (fitting.empty()) {
    return fmt::format(
        "check that it {}, and that 'axes' and the order of its components are right",
        source.request().grid.has_walls() ? "does not pass through the walls" : "is periodic");
  }
  return fmt::format(
      "it fits with its axes in another order, so {}{}",
      source.request().advise("axes: " + fitting.front()),
      fitting.size() > 1
          ? fmt::format(" ({} would fit too)", fmt::join(std::span(fitting).subspan(1), " or "))
          : "");
}

void refuse_if_divergent(const Job& job, const InitialSource& source, double share,
                         const fft::Communicator& world) {
  if (!(share > kMostDivergentShare)) return;
  const io::FieldRequest& request = source.request();
  const std::string remedy = remedy_for(source, axes_that_fit(job, source, world));
  source.file().refuse(fmt::format(
      "gives '{}' a divergence{}, and the projection would remove {:.0f}% of the energy of its "
      "fluctuations; {}, or accept the loss with '{}: true'",
      request.block, source.axes().empty() ? "" : " when it is read as " + source.axes(),
      100 * share, remedy, request.key_for("allow_projection")));
}

}  // namespace

bool needs_projection_check(const Job& job, const InitialSource& source) {
  const solvers::Field& field = source.field();
  return field.components > 1 && !job.settings.enabled("initial.allow_projection") &&
         !job.settings.enabled(source.request().block + ".allow_projection") &&
         std::ranges::any_of(job.model.equations.constraints, [&](const auto& constraint) {
           return constraint.field.first == field.first;
         });
}

void write_if_solenoidal(const Job& job, const InitialSource& source, const io::GridLayout& layout,
                         const io::ModeField& target) {
  refuse_if_divergent(job, source, divergent_share(job, source, layout, &target),
                      layout.communicator);
}

void require_solenoidal(const Job& job, const InitialSource& source,
                        const fft::Communicator& world) {
  refuse_if_divergent(job, source, divergent_share(job, source, world), world);
}

}  // namespace whorl::app
