#include "initial_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "options/formula.hpp"
#include "solvers/solver.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
void set_modes(const InitialField& initial, const fft::Grid& grid, fft::ModeArray<T>& state) {
  for (const InitialMode& mode : initial.modes) {
    fft::Box box;
    for (int axis = 0; axis < 3; ++axis) {
      const Index i = (mode.mode_number[axis] + grid.modes(axis)) % grid.modes(axis);
      box[axis] = {i, i + 1};
    }
    state.write(initial.field.first + mode.component, box, {&mode.value, 1});
  }
}

/// Returns the sum of squares.
template <Real T>
double sample(std::vector<options::Formula>& formulas, const Domain& domain,
              const fft::PointTile<T>& tile) {
  double squares = 0;
  for (std::size_t c = 0; c < formulas.size(); ++c) {
    T* const values = tile.outputs + c * tile.stride;
    std::fill_n(values, tile.size(), T{0});
    tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
      std::array<double, 3> position{};
      for (int axis = 0; axis < 3; ++axis) position[axis] = domain.coordinate(axis, point[axis]);
      const double value = formulas[c](position);
      if (!(std::abs(value) <= std::numeric_limits<T>::max())) {
        throw std::domain_error(
            fmt::format("is not finite at ({:g})",
                        fmt::join(std::span(position).first(domain.dimensions()), ", ")));
      }
      values[i] = static_cast<T>(value);
      squares += value * value;
    });
  }
  return squares;
}

}  // namespace

template <Real T>
double set_initial_field(const InitialField& initial, const Domain& domain,
                         const fft::Communicator& communicator, int threads,
                         fft::Pipeline<T>& pipeline, fft::ModeArray<T>& state) {
  set_modes(initial, domain.grid, state);
  if (initial.formulas.empty()) return 0;

  std::vector<std::vector<options::Formula>> formulas(threads);
  for (auto& of_thread : formulas) {
    for (const std::string& text : initial.formulas)
      of_thread.emplace_back(text, domain.dimensions());
  }
  const fft::Traffic traffic{.to_modes = initial.field.components, .exact = true};
  std::vector<double> squares(threads);
  try {
    communicator.together([&] {
      pipeline.sweep_planes(traffic, [&](const fft::PointTile<T>& tile) {
        squares[tile.thread] += sample(formulas[tile.thread], domain, tile);
      });
    });
  } catch (const fft::CollectiveError& error) {
    throw BadInitialField(initial.field.name, error.what());
  }
  pipeline.sweep_columns(traffic, [&](const fft::ColumnTile<T>& tile) {
    for (int c = 0; c < initial.field.components; ++c) {
      std::copy_n(tile.arriving.field(c), pipeline.decomposition().column_length(),
                  state.column(tile.column).field(initial.field.first + c));
    }
  });
  return communicator.sum(std::reduce(squares.begin(), squares.end())) / domain.grid.total_points();
}

template double set_initial_field(const InitialField&, const Domain&, const fft::Communicator&, int,
                                  fft::Pipeline<float>&, fft::ModeArray<float>&);
template double set_initial_field(const InitialField&, const Domain&, const fft::Communicator&, int,
                                  fft::Pipeline<double>&, fft::ModeArray<double>&);

}  // namespace whorl::solvers
