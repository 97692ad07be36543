#include "solvers/src/chebyshev/column_equations.hpp"

#include <cmath>

#include "solvers/src/chebyshev/helmholtz.hpp"
#include "solvers/src/chebyshev/quads.hpp"
#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {
namespace {

bool slips(const WallCondition& wall) { return wall.kind == WallCondition::Kind::free_slip; }

/// With w the normal velocity, u the others, and D = d/ds, the first unknown is w:
///
///     d/dt (D^2 - k^2) w = viscosity (D^2 - k^2)^2 w + D (i k . N_u) - k^2 N_w
///
/// The second is the part q of u that is perpendicular to k, which simply diffuses. The rest of u
/// follows from i k . u = D w. In the mean profile w is zero, and q stands for u_x + i u_y.
class FlowColumn final : public ColumnEquations {
 public:
  FlowColumn(const ChebyshevAxis& across, double viscosity, const WallPair& walls,
             const std::optional<Vector<double>>& held_mean)
      : across_(across),
        viscosity_(viscosity * across.slope() * across.slope()),
        zeros_at_wall_{slips(walls[0]) ? 3 : 2, slips(walls[1]) ? 3 : 2},
        normal_(across.modes,
                {{0, 0}, {1, 0}, {0, zeros_at_wall_[0] - 1}, {1, zeros_at_wall_[1] - 1}}),
        perpendicular_(
            across, viscosity, {along_wall(walls[0]), along_wall(walls[1])},
            held_mean ? std::optional(std::complex(held_mean->x, held_mean->y)) : std::nullopt) {}

  int unknowns() const override { return 2; }
  int unknowns_in(const LaneGroup& group) const override { return has_q(group) ? 2 : 1; }

  void rows_of(const LaneGroup& group, Rows values, Rows rows) const override {
    const RowScratch parts(2, across_.modes);
    split(group, values, parts.view());
    normal_.apply({linear_in_k_squared(group, 0, -1)}, values.field(across_.axis), rows.data);
    normal_.add_derivative(parts[0], rows.data);
    if (has_q(group)) perpendicular_.rows_of(group, parts.view().from_field(1), rows.from_field(1));
  }

  void diffusion_of(const LaneGroup& group, Rows values, Rows rows) const override {
    normal_.apply(operator_of(group, 0, viscosity_), values.field(across_.axis), rows.data);
    if (!has_q(group)) return;
    const RowScratch parts(2, across_.modes);
    split(group, values, parts.view());
    perpendicular_.diffusion_of(group, parts.view().from_field(1), rows.from_field(1));
  }

  void solve(const LaneGroup& group, double time, Result result, Rows rows,
             Rows values) const override {
    const RowScratch parts(2, across_.modes);
    normal_.solve(operator_of(group, 1, -time * viscosity_), rows.data, values.field(across_.axis));
    if (has_q(group))
      perpendicular_.solve(group, time, result, rows.from_field(1), parts.view().from_field(1));
    join(group, parts.view(), values);
  }

  void add_profile(const LaneGroup& group, Rows values) const override {
    const RowScratch parts(2, across_.modes);
    split(group, values, parts.view());
    perpendicular_.add_profile(group, parts.view().from_field(1));
    join(group, parts.view(), values);
  }

  // A long wave gets a small w, or the flow along the walls that goes with it would be large.
  void taper(const LaneGroup& group, Rows values) const override {
    const RowScratch parts(2, across_.modes);
    split(group, values, parts.view());
    Row* const w = values.field(across_.axis);
    make_vanish(w, across_.modes, zeros_at_wall_);
    for (int lane = 0; lane < kRowLanes; ++lane) {
      const double factor = std::sqrt(group.k_squared[lane] / (group.k_squared[lane] + 4));
      for (Row& row : std::span(w, across_.modes)) {
        row.re[lane] *= factor;
        row.im[lane] *= factor;
      }
    }
    perpendicular_.taper(group, parts.view().from_field(1));
    join(group, parts.view(), values);
  }

 private:
  static Helmholtz::Wall along_wall(const WallCondition& wall) {
    return {slips(wall), {wall.velocity[0], wall.velocity[1]}};
  }

  bool has_q(const LaneGroup& group) const { return across_.axis == 2 || group.has_mean; }

  /// once (D^2 - k^2) + twice (D^2 - k^2)^2
  static EvenOperator operator_of(const LaneGroup& group, double once, double twice) {
    EvenOperator of{linear_in_k_squared(group, -once, twice),
                    linear_in_k_squared(group, once, -2 * twice),
                    linear_in_k_squared(group, twice, 0)};
    for (int lane = 0; lane < kRowLanes; ++lane) of[0][lane] *= group.k_squared[lane];
    return of;
  }

  /// The wavevector along the walls over a power of its length, or zero where it is zero.
  static std::array<LaneValues, 2> direction_of(const LaneGroup& group, bool over_square) {
    std::array<LaneValues, 2> direction{};
    for (int lane = 0; lane < kRowLanes; ++lane) {
      const double square = group.k_squared[lane];
      const double factor = square == 0 ? 0 : 1 / (over_square ? square : std::sqrt(square));
      direction[0][lane] = factor * group.kx[lane];
      direction[1][lane] = factor * group.ky;
    }
    return direction;
  }

  /// Sets the two parts to i k . u and to q.
  void split(const LaneGroup& group, Rows values, Rows parts) const {
    const bool is_3d = across_.axis == 2;
    const Row* const u = values.data;
    const Row* const v = values.field(1);  // in 2D its factors are zero
    const std::array<LaneValues, 2> unit = is_3d ? direction_of(group, false) : decltype(unit){};
    fft::vectorized([=, modes = across_.modes] {
      for (fft::Index m = 0; m < modes; ++m) {
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) {
          const int half = q % kHalves;
          const Quad along = quads(group.kx)[half] * quads(u[m])[q] + group.ky * quads(v[m])[q];
          quads(parts.data[m])[q ^ kHalves] = q < kHalves ? along : -along;
          quads(parts.field(1)[m])[q] =
              quads(unit[0])[half] * quads(v[m])[q] - quads(unit[1])[half] * quads(u[m])[q];
        }
      }
    });
    for (fft::Index m = 0; m < across_.modes && group.has_mean; ++m) {
      parts.field(1)[m].re[0] = u[m].re[0];
      parts.field(1)[m].im[0] = is_3d ? v[m].re[0] : 0;
    }
  }

  /// Sets u from w and from the second of the parts. The first is scratch.
  void join(const LaneGroup& group, Rows parts, Rows values) const {
    const int components = across_.axis;
    differentiate(values.field(across_.axis), parts.data, across_.modes, 1);
    const std::array<LaneValues, 2> inverse = direction_of(group, true);
    const std::array<LaneValues, 2> unit = direction_of(group, false);
    fft::vectorized([=, modes = across_.modes] {
      for (int c = 0; c < components; ++c) {
        const double sign = c == 0 ? -1 : 1;
        for (fft::Index m = 0; m < modes; ++m) {
          WHORL_UNROLLED
          for (int q = 0; q < kRowQuads; ++q) {
            const int half = q % kHalves;
            const Quad along = quads(inverse[c])[half] * quads(parts.data[m])[q ^ kHalves];
            Quad sum = q < kHalves ? along : -along;
            if (components == 2)
              sum += sign * quads(unit[1 - c])[half] * quads(parts.field(1)[m])[q];
            quads(values.field(c)[m])[q] = sum;
          }
        }
      }
    });
    for (fft::Index m = 0; m < across_.modes && group.has_mean; ++m) {
      values.data[m].re[0] = parts.field(1)[m].re[0];
      if (components == 2) values.field(1)[m].re[0] = parts.field(1)[m].im[0];
    }
  }

  ChebyshevAxis across_;
  double viscosity_;  ///< in terms of s
  /// The power of the distance from each wall with which w may begin, so as to meet its conditions.
  std::array<int, 2> zeros_at_wall_;
  GalerkinBasis normal_;
  Helmholtz perpendicular_;
};

}  // namespace

std::shared_ptr<const ColumnEquations> scalar_column_equations(const ChebyshevAxis& across,
                                                               double diffusivity,
                                                               const WallPair& walls) {
  const auto wall = [&](int side) {
    return Helmholtz::Wall{walls[side].kind == WallCondition::Kind::gradient, walls[side].number};
  };
  return std::make_shared<const Helmholtz>(across, diffusivity, std::array{wall(0), wall(1)});
}

std::shared_ptr<const ColumnEquations> flow_column_equations(
    const ChebyshevAxis& across, double viscosity, const WallPair& walls,
    const std::optional<Vector<double>>& held_mean) {
  return std::make_shared<const FlowColumn>(across, viscosity, walls, held_mean);
}

ModeLoop projection_loop(const ChebyshevAxis& across, int components,
                         const std::shared_ptr<const ColumnEquations>& equations) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> /*in*/, ColumnView<T> out) {
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> values(out, components, across.modes, group);
      const RowScratch rows(equations->unknowns(), across.modes);
      equations->rows_of(group, values.rows(), rows.view());
      equations->solve(group, 0, ColumnEquations::Result::projection, rows.view(), values.rows());
      values.write_back();
    });
  });
}

}  // namespace whorl::solvers
