#include "solvers/src/equations/chebyshev/chebyshev_sums.hpp"

#include <memory>

#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {
namespace {

/// Forms the sums of one lane group. Each call of add() goes to the next sum, in the order in which
/// VelocitySums and ScalarSums list them.
class GroupSums {
 public:
  GroupSums(const ChebyshevAxis& across, const LegendreConversion& conversion,
            const LaneGroup& group, double* sums, int stride)
      : across_(across),
        conversion_(conversion),
        group_(group),
        next_(sums),
        stride_(stride),
        scratch_(kDerivative + 1, across.modes) {}

  void add_velocity(Rows velocity) {
    components_ = across_.axis + 1;
    LaneValues square{};
    LaneValues gradient{};
    std::array<double, 3> mean{};
    for (int c = 0; c < components_; ++c) {
      mean.at(c) = convert(velocity.field(c), scratch_[c]);
      add_squares(scratch_[c], square, gradient);
    }
    LaneValues whole = square;
    for (const double part : mean) whole[0] += part * part;
    add(whole);
    add(square);
    add(gradient);
    add(divergence_squared());
    for (const double part : mean) add({part});
    for (int c = 0; c < 2; ++c) add_at_walls(c < across_.axis ? velocity.field(c) : nullptr);
  }

  void add_scalar(const Row* scalar) {
    add({convert(scalar, scratch_[kScalar])});
    LaneValues square{};
    LaneValues gradient{};
    add_squares(scratch_[kScalar], square, gradient);
    add(square);
    add(gradient);
    add_at_walls(scalar);
    for (int c = 0; c < 3; ++c)
      add(c < components_ ? mean_products(scratch_[c], scratch_[kScalar], across_.modes)
                          : LaneValues{});
  }

 private:
  // The scratch holds Legendre series: first those of the velocity, and then these.
  static constexpr int kScalar = 3;
  static constexpr int kDerivative = 4;

  void add(const LaneValues& values) {
    for (int lane = 0; lane < kRowLanes; ++lane) next_[lane] += values[lane];
    next_ += stride_;
  }

  /// Returns the volume mean, and leaves it out of the Legendre series.
  double convert(const Row* chebyshev, Row* legendre) const {
    conversion_.convert(chebyshev, legendre);
    return group_.has_mean ? std::exchange(legendre->re[0], 0) : 0;
  }

  void add_squares(const Row* legendre, LaneValues& square, LaneValues& gradient) const {
    Row* const derivative = scratch_[kDerivative];
    conversion_.differentiate(legendre, derivative, 1);
    const LaneValues own = mean_products(legendre, legendre, across_.modes);
    const LaneValues slope = mean_products(derivative, derivative, across_.modes);
    for (int lane = 0; lane < kRowLanes; ++lane) {
      square[lane] += own[lane];
      gradient[lane] +=
          across_.slope() * across_.slope() * (slope[lane] + group_.k_squared[lane] * own[lane]);
    }
  }

  /// The scratch must hold the derivative of the last component.
  LaneValues divergence_squared() const {
    Row* const sum = scratch_[kDerivative];
    fft::vectorized([sum, u = scratch_[0], v = scratch_[1], group = group_, across = across_] {
      for (Index j = 0; j < across.modes; ++j) {
        WHORL_INDEPENDENT_LANES
        for (int lane = 0; lane < kRowLanes; ++lane) {
          const double re = group.kx[lane] * u[j].re[lane] + group.ky * v[j].re[lane];
          const double im = group.kx[lane] * u[j].im[lane] + group.ky * v[j].im[lane];
          sum[j].re[lane] = across.slope() * (sum[j].re[lane] + im);
          sum[j].im[lane] = across.slope() * (sum[j].im[lane] - re);
        }
      }
    });
    return mean_products(sum, sum, across_.modes);
  }

  void add_at_walls(const Row* series) {
    for (const int side : {0, 1}) {
      const bool counts = group_.has_mean && series != nullptr;
      add({counts ? across_.slope() * slope_of_profile(series, across_.modes, side) : 0});
    }
  }

  const ChebyshevAxis& across_;
  const LegendreConversion& conversion_;
  const LaneGroup& group_;
  double* next_;
  int stride_;
  RowScratch scratch_;
  int components_ = 0;  ///< of the velocity
};

SumLoop chebyshev_sum_loop(const ChebyshevAxis& across, int first_scalar, int components) {
  const auto conversion = std::make_shared<const LegendreConversion>(across.modes);
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> state(in, components, across.modes, group);
      GroupSums sums(across, *conversion, group, target.lanes + group.first, kLanes<T>);
      if (first_scalar > 0) sums.add_velocity(state.rows());
      for (int c = first_scalar; c < components; ++c) sums.add_scalar(state.rows().field(c));
    });
  });
}

}  // namespace

ChebyshevSums add_chebyshev_sums(Model& model) {
  std::vector<MeanId> all;
  const auto next = [&](const std::string& name) {
    return all.emplace_back(model.diagnostics.declare_mean(name));
  };
  const auto by_axis = [&](const std::string& name) {
    return std::array{next(name + "_x"), next(name + "_y"), next(name + "_z")};
  };
  const auto by_wall = [&](const std::string& name) {
    return std::array{next(name + "_gradient_lower"), next(name + "_gradient_upper")};
  };
  ChebyshevSums sums;
  for (const Field& field : model.equations.fields) {
    const std::string& name = field.name;
    if (field.is_vector) {
      sums.velocity = {next("squared speed"),
                       next("squared speed without the mean"),
                       next("squared gradient of the velocity"),
                       next("divergence squared"),
                       by_axis("mean_velocity"),
                       {by_wall("velocity x"), by_wall("velocity y")}};
    } else {
      sums.scalars.push_back({next(name + "_mean"), next(name + "_variance"),
                              next("squared gradient of " + name), by_wall(name),
                              by_axis(name + "_flux")});
    }
  }
  const Field& first = model.equations.fields.front();
  model.diagnostics.spectral_averages.push_back(
      {first, all,
       chebyshev_sum_loop(model.domain.chebyshev().value(), first.is_vector ? first.components : 0,
                          model.equations.components)});
  return sums;
}

}  // namespace whorl::solvers
