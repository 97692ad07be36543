// The products are u x vorticity and u . grad s. The derivative of a truncated product would have a
// large error at the walls, and these forms need none.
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

template <int D>
struct VortexForce {
  int velocity;
  int vorticity;

  template <class T>
  void operator()(Values<const T> in, Values<T> out) const {
    const Vector<T> curl =
        D == 3 ? in.from(vorticity).template vector<D>() : Vector<T>{0, 0, in[vorticity]};
    const Vector<T> force = cross(in.from(velocity).template vector<D>(), curl);
    out[0] = force.x;
    out[1] = force.y;
    if constexpr (D == 3) out[2] = force.z;
  }
};

/// factor a . b
template <int D>
struct ScaledDot {
  int a;
  int b;
  double factor;

  template <class T>
  void operator()(Values<const T> in, Values<T> out) const {
    out[0] = static_cast<T>(factor) *
             dot(in.from(a).template vector<D>(), in.from(b).template vector<D>());
  }
};

/// Advection changes no volume mean, except by its truncation error, which is left out. The
/// components from `conserved` on are added whole.
ModeLoop add_advection_loop(int components, int conserved) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    for (int c = 0; c < conserved; ++c) add_without_mean(block, 1, in.field(c), out.field(c));
    if (components > conserved)
      add_modes(block, components - conserved, in.from_field(conserved), out.from_field(conserved));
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
ModeLoop chebyshev_gradient(const Domain& domain) {
  return with_chebyshev_derivative(domain.chebyshev().value(), host_mode_loop(Gradient<D>{}), 1, D);
}

template <int D>
void add_channel_pressure(const ChannelFlow& flow, int velocity, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const ModeLoop add_gradient([gradient = chebyshev_gradient<D>(model.domain)]<class T>(
                                  const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    const RowScratch scratch(D, block.packs);
    gradient.template in<T>()(block, in, scratch.view<T>());
    add_modes(block, D, scratch.view<T>(), out);
  });
  Observable pressure{"pressure", 1, flow.velocity, pressure_loop(across), 1};
  pressure.omitted_gradients.push_back(
      {flow.velocity, 1, host_point_loop(ScaledDot<D>{velocity, velocity, -0.5}), add_gradient});
  model.diagnostics.observables.push_back(pressure);
  // At a wall the viscous force counts too, although it has no divergence.
  model.equations.extra_linear_terms = viscous_force_loop(across, flow.viscosity);
}

template <int D>
void add_channel_advection(const ChannelFlow& flow, Model& model) {
  const int velocity = model.input("velocity");
  const VortexForce<D> product{velocity, model.input("vorticity")};
  model.equations.add_term(
      {flow.velocity, D, host_point_loop(product), add_advection_loop(D, D - 1)});
  model.timestep_rules.speeds.push_back(cells_crossed_loop<D>(velocity, model.domain));
  add_channel_pressure<D>(flow, velocity, model);
}

template <int D>
void add_scalar_advection(const Field& scalar, Model& model) {
  Observable gradient{"grad " + scalar.name, D, scalar, chebyshev_gradient<D>(model.domain), D};
  gradient.definition = "grad(" + scalar.name + ")";
  const ScaledDot<D> product{model.input("velocity"), model.input(gradient), -1};
  model.equations.add_term({scalar, 1, host_point_loop(product), add_advection_loop(1, 1)});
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
