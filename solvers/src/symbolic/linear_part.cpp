#include "solvers/src/symbolic/linear_part.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "solvers/src/symbolic/multipliers.hpp"

namespace whorl::solvers {
namespace {

Symbol entry_of(const LinearPart& part, int row, int column) {
  const auto found = part[row].find(column);
  return found == part[row].end() ? Symbol() : found->second;
}

void drop_zeros(LinearPart& part) {
  for (LinearRow& row : part)
    std::erase_if(row, [](const auto& entry) { return entry.second.is_zero(); });
}

/// Returns the symbol that multiplies every component of a field, if that is all its rows do.
std::optional<Symbol> common_factor(const LinearPart& part, const Field& field) {
  const Symbol first = entry_of(part, field.first, field.first);
  for (int c = field.first; c < field.first + field.components; ++c) {
    if (part[c].size() > (first.is_zero() ? 0 : 1) || !entry_of(part, c, c).matches(first))
      return std::nullopt;
  }
  return first;
}

bool has_real_factor(Graph& graph, const LinearPart& part, const Field& field) {
  const std::optional<Symbol> factor = common_factor(part, field);
  return factor && formula_of(graph, *factor).im == kAbsent;
}

/// Recognises a multiple of a solenoidal field that is written otherwise, as -curl(curl(v)) is.
void simplify_by_divergence(const Graph& graph, std::span<const Field> solenoidal,
                            LinearPart& part) {
  for (const Field& field : solenoidal) {
    const Symbol factor = reduce_by_divergence(graph, solenoidal, part[field.first])[field.first];
    bool is_multiple = !common_factor(part, field);
    for (int c = field.first; c < field.first + field.components; ++c) {
      LinearRow difference = part[c];
      difference[c].add(-1, factor);
      is_multiple = is_multiple && reduce_by_divergence(graph, solenoidal, difference).empty();
    }
    for (int c = field.first; is_multiple && c < field.first + field.components; ++c)
      part[c] = {{c, factor}};
  }
  drop_zeros(part);
}

/// Entry (i, j) of the projection to zero divergence, which is 1 - grad inv_lap div.
Symbol projection_entry(const Graph& graph, int i, int j) {
  Symbol entry(i == j ? 1 : 0);
  entry.add(-1, compose(graph, Symbol(1, expression::times({i}, {j})),
                        Symbol::unknown(expression::kInverseLaplacian)));
  return entry;
}

/// Projects the rows of a field, apart from what is a multiple of the field itself. With
/// `both_sides` it projects the columns too, so that a divergence has no effect on anything else.
void project_operator(const Graph& graph, const Field& field, bool both_sides, LinearPart& part) {
  const int first = field.first;
  Symbol common = entry_of(part, first, first);
  for (int c = first; c < first + field.components; ++c) {
    const Symbol diagonal = entry_of(part, c, c);
    for (const Symbol before = common; const auto& [monomial, factor] : before.terms()) {
      if (diagonal.coefficient(monomial) != factor) common.add(-factor, monomial);
    }
  }
  for (int c = first; c < first + field.components; ++c) part[c][c].add(-1, common);

  const LinearPart rest = part;
  for (int i = 0; i < field.components; ++i) {
    part[first + i].clear();
    for (int j = 0; j < field.components; ++j) {
      for (const auto& [column, symbol] : rest[first + j])
        part[first + i][column].add(1, compose(graph, projection_entry(graph, i, j), symbol));
    }
  }
  for (std::size_t row = 0; both_sides && row < part.size(); ++row) {
    LinearRow before = part[row];
    for (int j = 0; j < field.components; ++j) {
      Symbol& sum = part[row][first + j] = {};
      for (int i = 0; i < field.components; ++i)
        sum.add(1, compose(graph, before[first + i], projection_entry(graph, i, j)));
    }
  }
  for (int c = first; c < first + field.components; ++c) part[c][c].add(1, common);
  drop_zeros(part);
}

/// Returns the sets of components that the operator couples, each in rising order.
std::vector<std::vector<int>> coupled_sets(const LinearPart& part) {
  std::vector<int> labels(part.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (std::size_t row = 0; row < part.size(); ++row) {
    for (const auto& entry : part[row])
      std::ranges::replace(labels, int{labels[entry.first]}, int{labels[row]});
  }
  std::vector<std::vector<int>> sets(part.size());
  for (int c = 0; c < std::ssize(part); ++c) sets[labels[c]].push_back(c);
  std::erase(sets, std::vector<int>{});
  std::ranges::sort(sets);
  return sets;
}

const Field& field_with(const Model& model, int component) {
  return *std::ranges::find_if(model.equations.fields, [&](const Field& field) {
    return component < field.first + field.components;
  });
}

/// Components with the same number here belong to one field, real or complex.
int owner_of(const Model& model, int component) {
  for (const ComplexField& field : model.equations.complex_fields) {
    if (model.equations.fields[field.real_part + 1].first == component) return component - 1;
  }
  return field_with(model, component).first;
}

void keep_only(LinearPart& part, int row, const std::function<bool(int column)>& is_kept) {
  std::erase_if(part[row], [&](const auto& entry) { return !is_kept(entry.first); });
}

LinearGroup make_group(Graph& graph, const Model& model, const LinearPart& part,
                       const std::vector<int>& set) {
  LinearGroup group{{set}};
  for (int i = 0; i < group.size(); ++i) {
    for (const OnField<LinearLoop>& own : model.equations.linear_operators) {
      if (own.field.first == field_with(model, set[i]).first)
        group.entries.push_back({i, i, false, own.loop});
    }
    for (int j = 0; j < group.size(); ++j) {
      const auto [re, im] = formula_on_grid(graph, model.domain, entry_of(part, set[i], set[j]));
      if (re != kAbsent)
        group.entries.push_back(
            {i, j, false, linear_program_loop(Program::compile(graph, {&re, 1}))});
      if (im != kAbsent)
        group.entries.push_back(
            {i, j, true, linear_program_loop(Program::compile(graph, {&im, 1}))});
    }
  }
  return group;
}

}  // namespace

std::vector<Field> solenoidal_fields(const Model& model) {
  std::vector<Field> fields;
  for (const OnField<ModeLoop>& constraint : model.equations.constraints)
    fields.push_back(constraint.field);
  return fields;
}

LinearPart take_linear_part(Graph& graph, const Model& model, std::vector<Expansion>& equations,
                            bool real_diagonal) {
  const int count = model.equations.components;
  const std::vector<Field> solenoidal = solenoidal_fields(model);
  LinearPart all(count);
  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < count; ++column) {
      if (auto term = equations[row].extract({graph.field(column)}))
        all[row][column] = term.mapped();
    }
  }
  simplify_by_divergence(graph, solenoidal, all);

  LinearPart taken = all;
  LinearPart projected = all;
  for (const Field& field : solenoidal) project_operator(graph, field, true, projected);
  for (const std::vector<int>& set : coupled_sets(projected)) {
    for (std::size_t i = 0;
         i < set.size() && (real_diagonal || set.size() > LinearGroup::kLargestSize); ++i)
      keep_only(taken, set[i],
                [&](int column) { return owner_of(model, column) == owner_of(model, set[i]); });
  }
  for (const Field& field : model.equations.fields) {
    if (!real_diagonal || has_real_factor(graph, taken, field)) continue;
    std::fill_n(taken.begin() + field.first, field.components, LinearRow{});
  }
  for (int row = 0; row < count; ++row) {
    for (const auto& [column, symbol] : all[row]) {
      if (!taken[row].contains(column)) add_term(equations[row], {graph.field(column)}, symbol);
    }
  }
  return taken;
}

bool is_real_diagonal(Graph& graph, const Model& model, const LinearPart& part) {
  return std::ranges::all_of(model.equations.fields, [&](const Field& field) {
    return has_real_factor(graph, part, field);
  });
}

std::vector<LinearGroup> make_linear_groups(Graph& graph, const Model& model, LinearPart part,
                                            std::span<const double> noise) {
  for (const Field& field : solenoidal_fields(model))
    project_operator(graph, field, noise[field.first] > 0, part);
  std::vector<LinearGroup> groups;
  // Sets with the same symbols, noise, built-in operators and wavenumbers share their tables.
  std::map<std::tuple<std::vector<Symbol>, std::vector<double>, std::vector<int>>, std::size_t>
      numbers;
  for (const std::vector<int>& set : coupled_sets(part)) {
    std::vector<Symbol> symbols;
    std::vector<double> rates;
    std::vector<int> owners;
    for (const int row : set) {
      for (const int column : set) symbols.push_back(entry_of(part, row, column));
      rates.push_back(noise[row]);
      owners.push_back(model.equations.linear_operators.empty() ? 0 : owner_of(model, row));
    }
    for (int axis = 0; axis < 3; ++axis)
      owners.push_back(model.equations.parities[set.front()].is_shifted(axis) ? 1 : 0);
    const auto [number, is_new] = numbers.try_emplace({symbols, rates, owners}, groups.size());
    if (is_new) {
      groups.push_back(make_group(graph, model, part, set));
      groups.back().noise = rates;
    } else {
      groups[number->second].members.push_back(set);
    }
  }
  return groups;
}

}  // namespace whorl::solvers
