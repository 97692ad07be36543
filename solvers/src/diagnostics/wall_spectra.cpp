#include "solvers/src/diagnostics/wall_spectra.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/src/chebyshev/series.hpp"
#include "solvers/src/model/lattice.hpp"

namespace whorl::solvers {
namespace {

/// Bins of equal width in |k|, where k has only the components along some of the periodic axes.
struct WallShells {
  WallShells(const Domain& domain, std::string its_group, std::array<bool, 2> its_axes)
      : group(std::move(its_group)), axes(its_axes) {
    std::array<double, 2> corner{};
    for (const int axis : {0, 1}) {
      if (!axes.at(axis)) continue;
      width = std::min(width, domain.wavenumber(axis, 1));
      corner.at(axis) = domain.wavenumber(axis, domain.grid.highest_mode(axis));
    }
    count = of(corner[0], corner[1]) + 1;
  }

  Index of(double kx, double ky) const {
    const double squared = (axes[0] ? kx * kx : 0) + (axes[1] ? ky * ky : 0);
    return std::min(static_cast<Index>(shell_of(squared, width)), count - 1);
  }

  std::string group;
  std::array<bool, 2> axes;
  double width = HUGE_VAL;
  Index count = INT64_MAX;
};

/// Sums the squares of a field's modes by shell. Row 0 of the sums is the mean across the walls,
/// and the others are at the heights.
template <Real T>
class WallShellSums {
 public:
  WallShellSums(const Workspace<T>& workspace, std::optional<int> axis,
                std::span<const double> heights)
      : workspace_(workspace),
        domain_(workspace.model.domain),
        across_(domain_.chebyshev().value()),
        legendre_(across_.modes),
        heights_(heights),
        sets_{{domain_, "", {true, across_.axis == 2}}} {
    if (axis) {
      sets_.push_back({domain_, "perpendicular/", {*axis != 0, *axis != 1}});
      sets_.push_back({domain_, "parallel/", {*axis == 0, *axis == 1}});
    }
    for (const WallShells& shells : sets_) {
      sums_.push_back(ReproducibleReduction::of_sums(workspace.execution_space(),
                                                     (1 + std::ssize(heights)) * shells.count));
    }
    for (const double height : heights) {
      const double offset = domain_.offset_of(across_.axis, height).value();
      const double angle = std::acos(1 - 2 * offset / across_.length);
      std::vector<double>& basis = basis_at_heights_.emplace_back(1, 1.0);
      for (Index m = 1; m < across_.modes; ++m)
        basis.push_back(std::numbers::sqrt2 * std::cos(static_cast<double>(m) * angle));
    }
  }

  std::vector<Array> coordinates() const {
    std::vector<Array> arrays;
    for (const WallShells& shells : sets_) {
      std::vector<double> k(shells.count);
      for (Index n = 0; n < shells.count; ++n) k[n] = static_cast<double>(n) * shells.width;
      arrays.push_back({shells.group + "k", k});
      if (heights_.empty()) continue;
      arrays.push_back({"heights/" + shells.group + "k", k});
      arrays.push_back({"heights/" + shells.group + "height", {heights_.begin(), heights_.end()}});
    }
    return arrays;
  }

  /// Adds one component. Without `has_mean`, its mean over the volume or the plane is left out.
  void add(const ModeBlock<T>& block, ColumnView<T> component, bool has_mean) const {
    for_each_lane_group(across_, block, [&](const LaneGroup& group) {
      const GroupView<T> values(component, 1, across_.modes, group);
      const Row* const series = values.rows().data;
      const bool drops_mean = group.has_mean && !has_mean;
      const RowScratch converted(1, across_.modes);
      legendre_.convert(series, converted[0]);
      if (drops_mean) converted[0]->re[0] = 0;
      add_to_row(0, block, group, mean_products(converted[0], converted[0], across_.modes));
      for (Index n = 0; n < std::ssize(heights_); ++n) {
        LaneValues squares = squares_at(basis_at_heights_[n], series);
        if (drops_mean) squares[0] = 0;
        add_to_row(1 + n, block, group, squares);
      }
    });
  }

  /// Collective. Appends the spectra of what was added, times a factor, and resets the sums.
  void take(const std::string& name, double factor, std::vector<Array>& arrays) {
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      const WallShells& shells = sets_[set];
      std::vector<double> totals = sums_[set].take_sums(workspace_.communicator);
      for (double& total : totals) total *= factor / shells.width;
      const auto second_row = totals.begin() + shells.count;
      arrays.push_back({shells.group + name, {totals.begin(), second_row}});
      if (heights_.empty()) continue;
      arrays.push_back(
          {"heights/" + shells.group + name, {second_row, totals.end()}, std::ssize(heights_)});
    }
  }

 private:
  static LaneValues squares_at(const std::vector<double>& basis, const Row* series) {
    Row value{};
    for (std::size_t m = basis.size(); m-- > 0;) {
      for (int lane = 0; lane < kRowLanes; ++lane) {
        value.re[lane] += basis[m] * series[m].re[lane];
        value.im[lane] += basis[m] * series[m].im[lane];
      }
    }
    return mean_products(&value, &value, 1);
  }

  void add_to_row(Index row, const ModeBlock<T>& block, const LaneGroup& group,
                  const LaneValues& squares) const {
    const double* const multiplicity = workspace_.wavenumbers.multiplicities(block.column)[0];
    const double ky = domain_.wavenumber(1, domain_.grid.mode_number(1, block.cpu.mode[1]));
    for (int lane = 0; lane < kRowLanes; ++lane) {
      const double copies = multiplicity[group.first + lane];
      if (copies == 0) continue;
      const double kx = domain_.wavenumber(0, block.cpu.mode[0] + group.first + lane);
      for (std::size_t set = 0; set < sets_.size(); ++set) {
        sums_[set].accumulator().add(block.thread, row * sets_[set].count + sets_[set].of(kx, ky),
                                     copies * squares[lane]);
      }
    }
  }

  const Workspace<T>& workspace_;
  const Domain& domain_;
  ChebyshevAxis across_;
  LegendreConversion legendre_;
  std::span<const double> heights_;
  std::vector<WallShells> sets_;
  std::vector<ReproducibleReduction> sums_;            ///< for each set, as [row][shell]
  std::vector<std::vector<double>> basis_at_heights_;  ///< [height][mode]
};

}  // namespace

template <Real T>
std::vector<Array> compute_wall_spectra(Workspace<T>& workspace, FieldEvaluator<T>& evaluator,
                                        const ForcingTerm<T>& forcing, std::optional<int> axis,
                                        std::span<const double> heights) {
  WallShellSums<T> sums(workspace, axis, heights);
  std::vector<Array> arrays = sums.coordinates();
  for (const Spectrum& spectrum : workspace.model.diagnostics.spectra) {
    workspace.sweep({}, [&](const BlockFields<T>& tile) {
      for (int c = 0; c < spectrum.field.components; ++c)
        sums.add(tile.block, tile.state.from_field(spectrum.field.first + c), spectrum.has_mean);
    });
    sums.take(spectrum.name, spectrum.factor, arrays);
  }
  for (const FieldSpectrum& spectrum : workspace.model.diagnostics.field_spectra) {
    evaluator.visit_modes(*spectrum.of, forcing,
                          [&](const BlockFields<T>& tile, ColumnView<T> modes) {
                            sums.add(tile.block, modes, false);
                          });
    sums.take(spectrum.name, 1, arrays);
  }
  return arrays;
}

template std::vector<Array> compute_wall_spectra(Workspace<float>&, FieldEvaluator<float>&,
                                                 const ForcingTerm<float>&, std::optional<int>,
                                                 std::span<const double>);
template std::vector<Array> compute_wall_spectra(Workspace<double>&, FieldEvaluator<double>&,
                                                 const ForcingTerm<double>&, std::optional<int>,
                                                 std::span<const double>);

}  // namespace whorl::solvers
