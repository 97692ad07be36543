#include "solvers/src/chebyshev/helmholtz.hpp"

#include <numbers>

#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {
namespace {

std::complex<double> in_first_lane(const Row& row) { return {row.re[0], row.im[0]}; }

void add_to_first_lane(std::complex<double> value, Row& row) {
  row.re[0] += value.real();
  row.im[0] += value.imag();
}

/// A parabola has three coefficients, and as many rows.
constexpr int kProfileModes = 3;

}  // namespace

LaneValues linear_in_k_squared(const LaneGroup& group, double constant, double factor) {
  LaneValues values{};
  for (int lane = 0; lane < kRowLanes; ++lane)
    values[lane] = constant + factor * group.k_squared[lane];
  return values;
}

Helmholtz::Helmholtz(const ChebyshevAxis& across, double diffusivity,
                     const std::array<Wall, 2>& walls,
                     std::optional<std::complex<double>> held_mean)
    : across_(across),
      diffusivity_(diffusivity * across.slope() * across.slope()),
      gives_gradient_{walls[0].gives_gradient, walls[1].gives_gradient},
      held_mean_(held_mean),
      basis_(across.modes, {{0, gives_gradient_[0] ? 1 : 0}, {1, gives_gradient_[1] ? 1 : 0}}),
      profile_(across.modes) {
  set_profile(walls);
  if (gives_gradient_[0] && gives_gradient_[1])
    inflow_ = diffusivity * (walls[1].number - walls[0].number) / across.length;
}

void Helmholtz::set_profile(const std::array<Wall, 2>& walls) {
  const auto [lower, upper] = walls;
  // These are the factors of 1, s and 2 s^2 - 1.
  std::array<std::complex<double>, kProfileModes> factors{};
  if (lower.gives_gradient && upper.gives_gradient) {
    factors[1] = (lower.number + upper.number) / (2 * across_.slope());
    factors[2] = (lower.number - upper.number) / (8 * across_.slope());
    factors[0] = -factors[1] - factors[2];
  } else {
    factors[1] = lower.gives_gradient   ? lower.number / across_.slope()
                 : upper.gives_gradient ? upper.number / across_.slope()
                                        : (lower.number - upper.number) / 2.0;
    factors[0] = lower.gives_gradient ? upper.number + factors[1] : lower.number - factors[1];
  }
  for (int m = 0; m < kProfileModes; ++m)
    add_to_first_lane(factors.at(m) / (m == 0 ? 1 : std::numbers::sqrt2), profile_[m]);
}

void Helmholtz::rows_of(const LaneGroup& group, Rows values, Rows rows) const {
  basis_.apply({linear_in_k_squared(group, 1, 0)}, values.data, rows.data);
  if (group.has_mean && inflow_)
    add_to_first_lane(mean_of_profile(values.data, across_.modes), rows.data[across_.modes - 1]);
}

void Helmholtz::diffusion_of(const LaneGroup& group, Rows values, Rows rows) const {
  basis_.apply(
      {linear_in_k_squared(group, 0, -diffusivity_), linear_in_k_squared(group, diffusivity_, 0)},
      values.data, rows.data);
  if (group.has_mean && inflow_) add_to_first_lane(*inflow_, rows.data[across_.modes - 1]);
}

void Helmholtz::solve(const LaneGroup& group, double time, Result result, Rows rows,
                      Rows values) const {
  const fft::Index modes = across_.modes;
  const EvenOperator implicit{linear_in_k_squared(group, 1, time * diffusivity_),
                              linear_in_k_squared(group, -time * diffusivity_, 0)};
  const bool has_profile = group.has_mean && result != Result::change;
  if (has_profile) {
    const RowScratch of_profile(1, modes);
    basis_.apply(implicit, profile_.data(), of_profile[0]);
    for (int j = 0; j < kProfileModes; ++j)
      add_to_first_lane(-in_first_lane(of_profile[0][j]), rows.data[j]);
  }
  basis_.solve(implicit, rows.data, values.data);
  if (has_profile) add_profile(group, values);
  if (!group.has_mean) return;

  const std::complex<double> held = has_profile ? held_mean_.value_or(0) : 0;
  if (inflow_) {
    const std::complex<double> free =
        in_first_lane(rows.data[modes - 1]) + (has_profile ? time * *inflow_ : 0);
    values.data->re[0] = values.data->im[0] = 0;
    add_to_first_lane((held_mean_ ? held : free) - mean_of_profile(values.data, modes),
                      *values.data);
  } else if (held_mean_) {
    const EvenOperator steady{LaneValues{}, linear_in_k_squared(group, 1, 0)};
    hold_mean(result == Result::projection ? steady : implicit, held, values.data);
  }
}

/// Adds so much of the response to a uniform force that the profile has this mean.
void Helmholtz::hold_mean(const EvenOperator& of, std::complex<double> mean, Row* series) const {
  const fft::Index modes = across_.modes;
  const RowScratch force(1, modes);
  const RowScratch response(1, modes);
  std::fill_n(force[0], modes, Row{});
  force[0]->re[0] = 1;
  basis_.solve(of, force[0], response[0]);
  const std::complex<double> factor =
      (mean - mean_of_profile(series, modes)) / mean_of_profile(response[0], modes).real();
  for (fft::Index m = 0; m < modes; ++m)
    add_to_first_lane(factor * response[0][m].re[0], series[m]);
}

void Helmholtz::add_profile(const LaneGroup& group, Rows values) const {
  for (int m = 0; m < kProfileModes && group.has_mean; ++m)
    add_to_first_lane(in_first_lane(profile_[m]), values.data[m]);
}

void Helmholtz::taper(const LaneGroup& group, Rows values) const {
  const fft::Index modes = across_.modes;
  make_vanish(values.data, modes, {gives_gradient_[0] ? 2 : 1, gives_gradient_[1] ? 2 : 1});
  if (!group.has_mean) return;
  for (fft::Index m = 0; m < modes && across_.axis > 0; ++m)
    values.data[m].re[0] = values.data[m].im[0] = 0;
  if (inflow_) add_to_first_lane(-mean_of_profile(values.data, modes), *values.data);
}

}  // namespace whorl::solvers
