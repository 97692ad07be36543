#include "solver_view.hpp"

namespace whorl::app {
namespace {

io::Layout make_layout(const solvers::Model& model, const solvers::SolverOptions& options,
                       const fft::Communicator& world) {
  const solvers::Footprint mine = solvers::footprint(model, options, world.size(), world.rank());
  return {world,       model.domain.grid, model.domain.length,
          mine.points, mine.modes,        options.single_precision};
}

}  // namespace

SolverView::SolverView(const solvers::Model& model, const solvers::SolverOptions& options,
                       solvers::Solver& solver, const fft::Communicator& world)
    : model_(model), solver_(solver), layout_(make_layout(model, options, world)) {}

io::PointField SolverView::point_field(const std::string& name) const {
  return {name, model_.observable(name).components, [this, name] { solver_.prepare_points(name); },
          [this](const io::Box& box, std::span<double> dense) { solver_.read_points(box, dense); }};
}

std::vector<io::ModeField> SolverView::mode_fields() const {
  std::vector<io::ModeField> fields;
  for (const solvers::Field& field : model_.fields) {
    const int first = field.first;
    fields.push_back({field.name, field.components,
                      [this, first](int c, const io::Box& box, auto dense) {
                        solver_.read_modes(first + c, box, dense);
                      },
                      [this, first](int c, const io::Box& box, auto dense) {
                        solver_.write_modes(first + c, box, dense);
                      }});
  }
  return fields;
}

}  // namespace whorl::app
