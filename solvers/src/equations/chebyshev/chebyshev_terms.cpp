// Advection is the divergence of a flux. The Galerkin equations do not use the highest coefficients
// of a derivative, which are the only ones that the truncation of a flux changes, so this form is
// exact. The flux of momentum lacks the square of the normal velocity on its diagonal, which the
// pressure takes up. That saves a transform (Basdevant 1983).
#include "solvers/src/equations/chebyshev/chebyshev_terms.hpp"

#include "solvers/src/chebyshev/column_loops.hpp"
#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/loops/operators.hpp"

namespace whorl::solvers {
namespace {

/// As point_loop(), but with no version for a GPU.
template <class Kernel>
PointLoop host_point_loop(Kernel kernel) {
  return PointLoop([=]<class T>(const PointFields<T>& points) {
    const bodies::Point<T, Kernel> body{kernel, points.in, points.media, points.out};
    fft::vectorized([body, count = points.count] {
      WHORL_INDEPENDENT_LANES
      for (Index i = 0; i < count; ++i) body(i);
    });
  });
}

/// As mode_loop(), but with no version for a GPU.
template <class Kernel>
ModeLoop host_mode_loop(Kernel kernel) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    exec::for_each_mode_on_host(block, bodies::Mode<T, Kernel>{kernel, in, out});
  });
}

/// In 2D this sets xx and xy. In 3D it sets xx, xz, yy, yz and xy.
template <int D>
struct MomentumFlux {
  static constexpr int kProducts = D == 3 ? 5 : 2;
  int velocity;

  template <class T>
  void operator()(Values<const T> in, Values<T> out) const {
    const T u = in[velocity];
    const T v = in[velocity + 1];
    const T w = in[velocity + D - 1];
    out[0] = (u - w) * (u + w);
    out[1] = u * w;
    if constexpr (D == 3) {
      out[2] = (v - w) * (v + w);
      out[3] = v * w;
      out[4] = u * v;
    }
  }
};

/// factor a b, for the first `Count` components of a.
template <int Count>
struct ScaledProduct {
  int a;
  int b;
  double factor;

  template <class T>
  void operator()(Values<const T> in, Values<T> out) const {
    const T scaled = static_cast<T>(factor) * in[b];
    WHORL_UNROLLED
    for (int c = 0; c < Count; ++c) out[c] = scaled * in[a + c];
  }
};

/// The numbers of the products that carry a quantity along x, along y in 3D, and across the walls.
struct FluxProducts {
  int x;
  int y;
  std::optional<int> across;
};

/// Whether nothing but the given fluxes through the walls changes the mean of a field.
bool conserves_mean(const Field& field, const ChebyshevAxis& across) {
  return std::ranges::all_of(field.walls.at(across.axis), [](const WallCondition& wall) {
    return wall.kind == WallCondition::Kind::gradient ||
           wall.kind == WallCondition::Kind::free_slip;
  });
}

/// Subtracts the divergence of a flux from each component. A truncated flux need not vanish at the
/// walls, so with `conserves` the mean of the divergence is left out.
ModeLoop flux_divergence_loop(const ChebyshevAxis& across, const std::vector<FluxProducts>& fluxes,
                              bool conserves) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    const RowScratch scratch(1, across.modes);
    fft::Pack<T>* const slope = scratch.view<T>().data;
    for (int c = 0; c < std::ssize(fluxes); ++c) {
      const FluxProducts& flux = fluxes[c];
      if (flux.across) {
        differentiate(in.field(*flux.across), slope, across.modes, across.slope());
        if (conserves && holds_mean_profile(block))
          slope->re[0] -= static_cast<T>(mean_of_profile(slope, across.modes).real());
      } else {
        std::fill_n(slope, across.modes, fft::Pack<T>{});
      }
      fft::vectorized([slope, x = in.field(flux.x), y = in.field(flux.y), sum = out.field(c),
                       kx = block.cpu.kx, ky = across.axis == 2 ? *block.cpu.ky : 0,
                       modes = across.modes] {
        for (Index m = 0; m < modes; ++m) {
          WHORL_INDEPENDENT_LANES
          for (int lane = 0; lane < kLanes<T>; ++lane) {
            sum[m].re[lane] += kx[lane] * x[m].im[lane] + ky * y[m].im[lane] - slope[m].re[lane];
            sum[m].im[lane] -= kx[lane] * x[m].re[lane] + ky * y[m].re[lane] + slope[m].im[lane];
          }
        }
      });
    }
  });
}

/// Adds factor times one component of the source to one of the target.
void couple(const Field& source, int from, const Field& target, int to, double factor,
            Model& model) {
  if (factor == 0) return;
  const ModeLoop loop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    combine<T>(block, 1, out.from_field(to), {1, out.from_field(to)},
               {factor, in.from_field(from)});
  });
  model.equations.couplings.push_back({source, target, loop});
}

/// The CFL condition, with the local spacing of the Chebyshev points.
template <int D>
PeakLoop cells_crossed_loop(int velocity, const Domain& domain) {
  const Vector<double> inverse = domain.inverse_spacing();
  std::vector<double> across(domain.grid.points(D - 1));
  for (Index point = 0; point < std::ssize(across); ++point)
    across[point] = inverse[D - 1] * domain.spacing(D - 1) / domain.cell_width(D - 1, point);
  return PeakLoop([=]<class T>(const PointFields<T>& points, ExactAccumulator peak) {
    constexpr int kRows = fft::PointTile<T>::kRows;
    const fft::PointTile<T>& tile = *points.cpu_tile;
    std::array<T, kRows> by_row{};
    // The rows that pad a tile are repeats, and are left out.
    for (Index row = 0; row < tile.y.size(); ++row)
      by_row[row] = static_cast<T>(across[D == 3 ? tile.z : tile.y.begin + row]);
    std::array<T, kRows> highest{};
    fft::vectorized([&highest, by_row, along = inverse.as<T>(), count = points.count,
                     u = points.in.from(velocity)] {
      std::array<T, kRows> found{};
      for (Index first = 0; first < count; first += kRows) {
        WHORL_INDEPENDENT_LANES
        for (int row = 0; row < kRows; ++row) {
          const auto speed = [&](int c) { return std::abs((&u[c])[first + row]); };
          const T cells =
              along.x * speed(0) + (D == 3 ? along.y * speed(1) : 0) + by_row[row] * speed(D - 1);
          found[row] = cells > found[row] ? cells : found[row];
        }
      }
      highest = found;
    });
    peak.update_max(points.thread, 0, std::ranges::max(highest));
  });
}

template <int D>
void add_channel_pressure(const ChannelFlow& flow, int velocity, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const ModeLoop gradient = with_chebyshev_derivative(across, host_mode_loop(Gradient<D>{}), 1, D);
  const ModeLoop add_gradient(
      [gradient]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
        const RowScratch scratch(D, block.packs);
        gradient.template in<T>()(block, in, scratch.view<T>());
        add_modes(block, D, scratch.view<T>(), out);
      });
  Observable pressure{"pressure", 1, flow.velocity, pressure_loop(across), 1};
  pressure.omitted_gradients.push_back(
      {flow.velocity, 1, host_point_loop(ScaledProduct<1>{velocity + D - 1, velocity + D - 1, -1}),
       add_gradient});
  model.diagnostics.observables.push_back(pressure);
  // At a wall the viscous force counts too, although it has no divergence.
  model.equations.extra_linear_terms = viscous_force_loop(across, flow.viscosity);
}

template <int D>
void add_channel_advection(const ChannelFlow& flow, Model& model) {
  const int velocity = model.input("velocity");
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const std::vector<FluxProducts> fluxes =
      D == 3 ? std::vector<FluxProducts>{{0, 4, 1}, {4, 2, 3}, {1, 3, {}}}
             : std::vector<FluxProducts>{{0, 0, 1}, {1, 1, {}}};
  model.equations.add_term(
      {flow.velocity, MomentumFlux<D>::kProducts, host_point_loop(MomentumFlux<D>{velocity}),
       flux_divergence_loop(across, fluxes, conserves_mean(flow.velocity, across))});
  model.timestep_rules.speeds.push_back(cells_crossed_loop<D>(velocity, model.domain));
  add_channel_pressure<D>(flow, velocity, model);
}

template <int D>
void add_scalar_advection(const Field& scalar, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const ScaledProduct<D> flux{model.input("velocity"), model.input(scalar.name), 1};
  model.equations.add_term(
      {scalar, D, host_point_loop(flux),
       flux_divergence_loop(across, {{0, 1, D - 1}}, conserves_mean(scalar, across))});
}

}  // namespace

void add_channel_terms(const ChannelFlow& flow, Model& model) {
  const Field& velocity = flow.velocity;
  (velocity.components == 3 ? add_channel_advection<3> : add_channel_advection<2>)(flow, model);
  for (int c = 0; c < velocity.components; ++c) {
    const int next = (c + 1) % 3;
    const int last = (c + 2) % 3;
    couple(velocity, next, velocity, c, 2 * flow.rotation[last], model);
    couple(velocity, last, velocity, c, -2 * flow.rotation[next], model);
  }
  if (flow.force.squared() == 0) return;
  const ModeLoop add_force([force = flow.force, count = velocity.components]<class T>(
                               const ModeBlock<T>& block, ColumnView<T> /*in*/, ColumnView<T> out) {
    for (int c = 0; c < count && holds_mean_profile(block); ++c)
      out.field(c)->re[0] += static_cast<T>(force[c]);
  });
  model.equations.couplings.push_back({velocity, velocity, add_force});
}

void add_scalar_transport(const ChannelFlow& flow, const ChannelScalar& scalar, Model& model) {
  const int count = flow.velocity.components;
  (count == 3 ? add_scalar_advection<3> : add_scalar_advection<2>)(scalar.field, model);
  for (int c = 0; c < count; ++c)
    couple(flow.velocity, c, scalar.field, 0, -scalar.mean_gradient[c], model);
  if (scalar.buoyancy.squared() == 0) return;
  // The mean of the scalar is in hydrostatic balance, and exerts no force.
  const ModeLoop add_buoyancy([buoyancy = scalar.buoyancy, count]<class T>(
                                  const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    for (int c = 0; c < count; ++c) {
      if (buoyancy[c] != 0) add_without_mean(block, buoyancy[c], in.data, out.field(c));
    }
  });
  model.equations.couplings.push_back({scalar.field, flow.velocity, add_buoyancy});
}

}  // namespace whorl::solvers
