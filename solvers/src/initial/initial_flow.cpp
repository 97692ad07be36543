#include "solvers/src/initial/initial_flow.hpp"

#include <fmt/format.h>

#include <cmath>

namespace whorl::solvers {

template <Real T>
std::vector<std::string> invert_curl(Workspace<T>& workspace, const Field& velocity) {
  // A part of the vorticity below this fraction of its root mean square may be only sampling error.
  constexpr double kNoticeable = 0.01;
  enum { kWhole, kMean, kDivergent, kCount };
  const Domain& domain = workspace.model.domain;
  ReproducibleReduction squares = ReproducibleReduction::of_sums({workspace.threads}, kCount);
  workspace.sweep({}, [&](const BlockFields<T>& tile) {
    workspace.wavenumbers.for_each_retained(tile.block, [&](ModeNumber number, PackLane<T> at) {
      const Modes<T> modes = at.in(tile.state).from(velocity.first);
      const auto part = [&](int c) { return Complex<double>{modes[c].re, modes[c].im}; };
      using Mode = Vector<Complex<double>>;
      const Mode vorticity =
          velocity.components == 3 ? Mode{part(0), part(1), part(2)} : Mode{{}, {}, part(0)};
      const Wavevector<double> k = domain.wavevector(number);
      const double weight = domain.grid.multiplicity(number[0]);
      squares.accumulator().add(tile.thread, kWhole, weight * norm(vorticity));
      squares.accumulator().add(tile.thread, kMean, (1 - unless_mean(k)) * norm(vorticity));
      squares.accumulator().add(tile.thread, kDivergent,
                                weight * inverse_square(k) * norm(dot(k, vorticity)));
      const Mode flow = inverse_square(k) * times_i(cross(k, vorticity));
      for (int c = 0; c < velocity.components; ++c)
        modes.set(c, {static_cast<T>(flow[c].re), static_cast<T>(flow[c].im)});
    });
  });
  const std::vector<double> sums = squares.take_sums(workspace.communicator);
  const auto share = [&](int part) { return std::sqrt(ratio_or_zero(sums[part], sums[kWhole])); };
  std::vector<std::string> warnings;
  if (share(kMean) > kNoticeable) {
    warnings.push_back(
        fmt::format("'initial.vorticity' has a mean of magnitude {:.3g}, which no periodic flow "
                    "can have; it is removed",
                    std::sqrt(sums[kMean])));
  }
  if (share(kDivergent) > kNoticeable) {
    warnings.push_back(fmt::format(
        "'initial.vorticity' has a divergence, which no curl can have; that part, {:.0f}% of its "
        "root mean square, is removed",
        100 * share(kDivergent)));
  }
  return warnings;
}

template <Real T>
void impose_held_mean(Workspace<T>& workspace) {
  const std::optional<Vector<double>>& mean = workspace.model.equations.held_mean;
  const std::optional<fft::ModePlace> at = workspace.state->find({});
  if (!mean || !at || workspace.model.domain.grid.has_chebyshev()) return;  // its constraint does
  const Field& velocity = workspace.model.equations.fields.front();
  const Modes<T> modes = PackLane<T>{at->pack, at->lane}.in(workspace.state->column(at->column));
  for (int c = 0; c < velocity.components; ++c)
    modes.set(velocity.first + c, {static_cast<T>((*mean)[c]), 0});
}

template std::vector<std::string> invert_curl(Workspace<float>&, const Field&);
template std::vector<std::string> invert_curl(Workspace<double>&, const Field&);
template void impose_held_mean(Workspace<float>&);
template void impose_held_mean(Workspace<double>&);

}  // namespace whorl::solvers
