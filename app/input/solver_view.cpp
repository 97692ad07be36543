#include "app/input/solver_view.hpp"

namespace whorl::app {

io::WallForm wall_form(const solvers::Field& field) {
  const auto& [constant, slope, curvature] = field.lift;
  io::WallForm form{
      .lift = {constant, slope.x, slope.y, slope.z, curvature.x, curvature.y, curvature.z}};
  for (int c = 0; c < field.components; ++c) form.parities.push_back(field.parity(c));
  return form;
}

SolverView::SolverView(const solvers::Model& model, const fft::Plan& plan, solvers::Solver& solver,
                       const fft::Communicator& world)
    : model_(model),
      solver_(solver),
      layout_{world,
              plan.grid(),
              model.domain.length,
              plan.decomposition().point_box(world.rank()),
              plan.decomposition().mode_box(world.rank()),
              plan.single_precision(),
              model.domain.origin} {}

io::PointField SolverView::point_field(const std::string& name) const {
  return {name, model_.diagnostics.observable(name).components,
          [this, name] { solver_.prepare_points(name); },
          [this](const io::Box& box, std::span<double> dense) { solver_.read_points(box, dense); }};
}

std::vector<io::ModeField> SolverView::mode_fields() const {
  std::vector<io::ModeField> fields;
  for (const solvers::Field& field : model_.equations.fields) {
    const int first = field.first;
    fields.push_back({field.name, field.components,
                      [this, first](int c, const io::Box& box, auto dense) {
                        solver_.read_modes(first + c, box, dense);
                      },
                      [this, first](int c, const io::Box& box, auto dense) {
                        solver_.write_modes(first + c, box, dense);
                      },
                      wall_form(field)});
  }
  return fields;
}

}  // namespace whorl::app
