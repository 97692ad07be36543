#include "solvers/src/diagnostics/spectra.hpp"

#include <cmath>

#include "solvers/src/model/lattice.hpp"
#include "solvers/src/runtime/term_evaluator.hpp"

namespace whorl::solvers {
namespace {

/// Bins of equal width in |k|, where k includes only the components along some of the axes.
struct Shells {
  Shells(const Model& model, Vector<double> its_axes) : axes(its_axes) {
    const Domain& domain = model.domain;
    const fft::Grid& grid = domain.grid;
    for (int axis = 0; axis < domain.dimensions(); ++axis) {
      if (axes[axis] > 0) width = std::min(width, domain.wavenumber(axis, 1));
    }
    // Quarter waves lie halfway between two shells, where rounding errors must not choose one.
    divisor = grid.has_walls() ? width * (1 - 1e-14) : width;
    const ModeNumber corner{grid.highest_mode(0), grid.highest_mode(1), grid.highest_mode(2)};
    Index last =
        std::min(of(domain.wavevector(corner)), static_cast<Index>(count_shells(domain)) - 1);
    for (const Parity parity : model.equations.parities) {
      if (grid.has_walls()) last = std::max(last, of(domain.wavevector(corner, parity)));
    }
    count = last + 1;
  }

  WHORL_KERNEL Index of(Wavevector<double> k) const {
    const auto shell = static_cast<Index>(
        shell_of(dot(axes, Vector<double>{k.x * k.x, k.y * k.y, k.z * k.z}), divisor));
    return shell < count ? shell : count - 1;
  }

  Vector<double> axes;  ///< 1 for the axes that are included, and 0 for the others
  double width = HUGE_VAL;
  double divisor = 0;  ///< the width by which modes are sorted
  Index count = INT64_MAX;
};

/// Adds a mode's Re(conj(state) other) to its shell.
template <Real T>
struct AddToShell {
  Shells shells;
  int components;
  double factor;
  bool has_mean;
  ExactAccumulator sums;
  ColumnView<T> state, other;

  template <class At>
  WHORL_KERNEL void operator()(Index thread, Wavevector<double> k, int multiplicity, At at) const {
    if (!has_mean && k.squared() == 0) return;
    double sum = 0;
    for (int c = 0; c < components; ++c) sum += overlap(at.in(state)[c], at.in(other)[c]);
    sums.add(thread, shells.of(k), multiplicity * factor * sum);
  }
};

/// Adds a mode's Re(conj(u) . curl u) to its shell.
template <Real T>
struct AddHelicityToShell {
  Shells shells;
  ExactAccumulator sums;
  ColumnView<T> velocity;

  template <class At>
  WHORL_KERNEL void operator()(Index thread, Wavevector<double> k, int multiplicity, At at) const {
    const Vector<Complex<double>> u = at.in(velocity).widened().template vector<3>();
    sums.add(thread, shells.of(k), multiplicity * overlap(u, times_i(cross(k, u))));
  }
};

constexpr std::array kShellGroups{"", "perpendicular/", "parallel/"};

/// Returns the shells of each of kShellGroups, or of only the first.
std::vector<Shells> sets_of_shells(const Model& model, std::optional<int> axis) {
  std::vector<Shells> sets{{model, {1, 1, 1}}};
  if (axis) {
    const Vector<double> parallel{*axis == 0 ? 1.0 : 0, *axis == 1 ? 1.0 : 0, *axis == 2 ? 1.0 : 0};
    sets.emplace_back(model, Vector<double>{1 - parallel.x, 1 - parallel.y, 1 - parallel.z});
    sets.emplace_back(model, parallel);
  }
  return sets;
}

/// Collective. Returns a spectrum for each set of shells. `kernel_for(shells, sums, modes)` returns
/// what adds a mode to its shell.
template <Real T, class KernelFor>
std::vector<Array> sum_by_shell(Workspace<T>& workspace, const std::vector<Shells>& sets,
                                const std::string& name, const ModeSource<T>& source,
                                const KernelFor& kernel_for) {
  std::vector<ReproducibleReduction> sums;
  for (const Shells& shells : sets)
    sums.push_back(ReproducibleReduction::of_sums(workspace.execution_space(), shells.count));
  source([&](const BlockFields<T>& tile, ColumnView<T> modes) {
    for (std::size_t set = 0; set < sets.size(); ++set)
      workspace.wavenumbers.scatter_modes(tile.block,
                                          kernel_for(sets[set], sums[set].accumulator(), modes));
  });
  std::vector<Array> arrays;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    arrays.push_back({kShellGroups[set] + name, sums[set].take_sums(workspace.communicator)});
    for (double& value : arrays.back().values) value /= sets[set].width;
  }
  return arrays;
}

template <Real T>
std::vector<Array> helicity_spectra(Workspace<T>& workspace, const std::vector<Shells>& sets) {
  const ModeSource<T> velocity =
      [&](const std::function<void(const BlockFields<T>&, ColumnView<T>)>& visit) {
        workspace.sweep({}, [&](const BlockFields<T>& tile) { visit(tile, tile.state); });
      };
  return sum_by_shell<T>(workspace, sets, "helicity", velocity,
                         [](const Shells& shells, ExactAccumulator sums, ColumnView<T> modes) {
                           return AddHelicityToShell<T>{shells, sums, modes};
                         });
}

/// Sums Re(conj(state) other) by shell, for each set of shells and each of the model's spectra.
template <Real T>
class ShellSums {
 public:
  ShellSums(const Workspace<T>& workspace, const std::vector<Shells>& sets)
      : workspace_(workspace), sets_(sets) {
    for (const Shells& shells : sets)
      sums_.push_back(ReproducibleReduction::of_sums(
          workspace.execution_space(),
          shells.count * std::ssize(workspace.model.diagnostics.spectra)));
  }

  void add(const BlockFields<T>& tile, ColumnView<T> other) {
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      ExactAccumulator sums = sums_[set].accumulator();
      for (const Spectrum& spectrum : workspace_.model.diagnostics.spectra) {
        const int first = spectrum.field.first;
        const AddToShell<T> add_mode{
            sets_[set], spectrum.field.components,    spectrum.factor,        spectrum.has_mean,
            sums,       tile.state.from_field(first), other.from_field(first)};
        workspace_.wavenumbers.scatter_modes(tile.block.of(spectrum.field.parity()), add_mode);
        sums = sums.from(sets_[set].count * ExactAccumulator::kSumSlots);
      }
    }
  }

  /// Collective. Returns the sums as [set][spectrum][shell], and resets them.
  std::vector<std::vector<double>> take_totals() {
    std::vector<std::vector<double>> totals;
    for (ReproducibleReduction& sums : sums_)
      totals.push_back(sums.take_sums(workspace_.communicator));
    return totals;
  }

 private:
  const Workspace<T>& workspace_;
  const std::vector<Shells>& sets_;
  std::vector<ReproducibleReduction> sums_;
};

}  // namespace

template <Real T>
std::vector<Array> compute_spectra(Workspace<T>& workspace, std::optional<int> axis) {
  const Model& model = workspace.model;
  const std::vector<Shells> sets = sets_of_shells(model, axis);
  std::vector<Array> helicity;
  if (model.diagnostics.flow_means && model.domain.dimensions() == 3 &&
      !model.domain.grid.has_walls())
    helicity = helicity_spectra(workspace, sets);
  ShellSums<T> sums(workspace, sets);
  workspace.sweep({}, [&](const BlockFields<T>& tile) { sums.add(tile, tile.state); });
  const std::vector<std::vector<double>> spectra = sums.take_totals();
  evaluate_terms<T>(
      workspace, model.equations.own_terms(),
      [&](const BlockFields<T>& tile, ColumnView<T> tendency) { sums.add(tile, tendency); });
  const std::vector<std::vector<double>> half_transfers = sums.take_totals();

  std::vector<Array> arrays;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const Shells& shells = sets[set];
    const std::string group = kShellGroups[set];
    Array k{group + "k", {}};
    for (Index n = 0; n < shells.count; ++n)
      k.values.push_back(static_cast<double>(n) * shells.width);
    arrays.push_back(k);
    for (Index s = 0; s < std::ssize(model.diagnostics.spectra); ++s) {
      Array spectrum{group + model.diagnostics.spectra[s].name, {}};
      Array transfer{group + model.diagnostics.spectra[s].prefix + "transfer", {}};
      Array flux{group + model.diagnostics.spectra[s].prefix + "flux", {}};
      double outflow = 0;
      for (Index at = s * shells.count; at < (s + 1) * shells.count; ++at) {
        spectrum.values.push_back(spectra[set][at] / shells.width);
        transfer.values.push_back(2 * half_transfers[set][at] / shells.width);
        flux.values.push_back(outflow -= 2 * half_transfers[set][at]);
      }
      arrays.insert(arrays.end(), {spectrum, transfer, flux});
    }
  }
  arrays.insert(arrays.end(), helicity.begin(), helicity.end());
  return arrays;
}

template <Real T>
std::vector<Array> compute_variance_spectra(Workspace<T>& workspace, std::optional<int> axis,
                                            const std::string& name, const ModeSource<T>& source) {
  return sum_by_shell<T>(workspace, sets_of_shells(workspace.model, axis), name, source,
                         [](const Shells& shells, ExactAccumulator sums, ColumnView<T> modes) {
                           return AddToShell<T>{shells, 1, 1, false, sums, modes, modes};
                         });
}

template std::vector<Array> compute_variance_spectra(Workspace<float>&, std::optional<int>,
                                                     const std::string&, const ModeSource<float>&);
template std::vector<Array> compute_variance_spectra(Workspace<double>&, std::optional<int>,
                                                     const std::string&, const ModeSource<double>&);
template std::vector<Array> compute_spectra(Workspace<float>&, std::optional<int>);
template std::vector<Array> compute_spectra(Workspace<double>&, std::optional<int>);

}  // namespace whorl::solvers
