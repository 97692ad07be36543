#include "solvers/src/propagators/propagator_tables.hpp"

#include <algorithm>
#include <utility>

namespace whorl::solvers {
namespace {

/// Appends the terms of one assignment for one set of components.
void append_terms(const Assignment& line, const MatrixJob& job, const std::vector<int>& components,
                  bool is_single, std::vector<ModeTerm>& terms) {
  using Matrix = Assignment::Matrix;
  const int weight = static_cast<int>(line.matrix) - static_cast<int>(Matrix::phi);
  const int first = line.matrix == Matrix::exponential ? job.exponential
                    : line.matrix == Matrix::noise     ? job.noise
                                                       : job.weights + weight * job.matrix_tables();
  for (int i = 0; i < job.size; ++i) {
    bool adds = line.adds;
    const auto append = [&](int j, double factor, int real, int imaginary) {
      terms.push_back({factor, real, imaginary, static_cast<std::int16_t>(components[i]),
                       static_cast<std::int16_t>(components[j]), static_cast<std::uint8_t>(line.to),
                       static_cast<std::uint8_t>(line.from), std::exchange(adds, true)});
    };
    if (line.matrix == Matrix::identity || first == MatrixJob::kNone) {
      append(i, line.matrix == Matrix::identity ? line.factor : 0, ModeTerm::kNone,
             ModeTerm::kNone);
      continue;
    }
    if (line.matrix == Matrix::exponential && is_single) {
      append(i, line.factor, first + job.matrix_tables() + i, ModeTerm::kNone);
      terms.back().dithers = true;
    }
    // The diagonal entry comes last, so that the small parts are summed before they meet it.
    for (int step = 1; step <= job.size; ++step) {
      const int j = (i + step) % job.size;
      const int table = job.entry(first, i, j);
      append(j, line.factor, table, job.is_complex != 0 ? table + 1 : ModeTerm::kNone);
    }
  }
}

}  // namespace

TableLayout::TableLayout(const Model& model, const TableRequest& request) {
  int operators = 0;
  int results = 0;
  const auto take = [](int& next, int count) { return std::exchange(next, next + count); };
  for (const LinearGroup& group : model.equations.linear_groups) {
    MatrixJob base{.size = group.size(), .is_complex = group.is_complex() ? 1 : 0};
    base.linear_operator = take(operators, base.matrix_tables());
    std::ranges::copy(group.noise, base.noise_rates.begin());
    jobs.emplace_back();
    for (const double interval : request.intervals) {
      MatrixJob job = base;
      job.time = interval;
      job.exponential = take(results, job.matrix_tables() + job.size);
      if (jobs.back().empty() && request.has_weights)
        job.weights = take(results, 4 * job.matrix_tables());
      if (jobs.back().empty() && group.has_noise()) job.noise = take(results, job.matrix_tables());
      jobs.back().push_back(job);
    }
  }
  operator_fields = (operators + 1) / 2;
  result_fields = (results + 1) / 2;
}

template <Real T>
PropagatorTables<T>::PropagatorTables(Workspace<T>& workspace, const TableRequest& request)
    : workspace_(workspace),
      layout_(workspace.model, request),
      operators_(workspace.allocate(layout_.operator_fields)),
      results_(workspace.allocate(layout_.result_fields)) {
  workspace.sweep({}, [&](const BlockFields<T>& tile) { store_operators(tile.block); },
                  {{operators_.get()}, true});
}

template <Real T>
void PropagatorTables<T>::store_operators(const ModeBlock<T>& block) const {
  const std::vector<LinearGroup>& groups = workspace_.model.equations.linear_groups;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const MatrixJob& job = layout_.jobs[g].front();
    const Parity parity = workspace_.model.equations.parities[groups[g].members.front().front()];
    for (int n = 0; n < job.matrix_tables(); ++n) {
      T* const table = exec::cleared_table(block);
      for (const LinearGroup::Entry& entry : groups[g].entries) {
        if (job.entry(0, entry.row, entry.column) + (entry.is_imaginary ? 1 : 0) == n)
          entry.loop.in<T>()(block.of(parity), 1, table);
      }
      store_table(block, block_view(*operators_, block), job.linear_operator + n);
    }
  }
}

template <Real T>
bool PropagatorTables<T>::prepare(double dt) {
  if (dt == dt_) return false;
  const auto tabulate = [&](const BlockFields<T>& tile) {
    for (const std::vector<MatrixJob>& group : layout_.jobs) {
      for (MatrixJob job : group) {
        job.time *= dt;
        tabulate_matrix_functions(tile.block, job, block_view(*operators_, tile.block),
                                  block_view(*results_, tile.block));
      }
    }
  };
  workspace_.sweep({}, tabulate, {{operators_.get(), results_.get()}, true});
  dt_ = dt;
  return true;
}

// All lines are done for one set of components before the next, which keeps that set in the cache.
template <Real T>
std::vector<ModeTerm> PropagatorTables<T>::terms_of(std::span<const Assignment> formula) const {
  const std::vector<LinearGroup>& groups = workspace_.model.equations.linear_groups;
  std::vector<ModeTerm> terms;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const std::vector<int>& components : groups[g].members) {
      for (const Assignment& line : formula)
        append_terms(line, layout_.jobs[g].at(line.interval), components,
                     sizeof(T) == sizeof(float), terms);
    }
  }
  return terms;
}

template class PropagatorTables<float>;
template class PropagatorTables<double>;

}  // namespace whorl::solvers
