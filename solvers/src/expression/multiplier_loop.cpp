#include "solvers/src/expression/multiplier_loop.hpp"

#include <algorithm>

#include "solvers/src/expression/program_loop.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
struct ApplyPartAtMode {
  MultiplierPart part;
  ColumnView<T> in, out;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> k, At at) const {
    T tables[MultiplierPart::kMostTables]{k.x, k.y, k.z};
    part.program.run<double>([&](Operand operand) { return k[operand.number]; },
                             [&](int n, double value) { tables[3 + n] = static_cast<T>(value); });
    for (Index i = 0; i < part.count; ++i)
      part.terms[i].apply(
          at.in(in), at.in(out), [&](int n) { return tables[n]; }, T{0});
  }
};

template <Real T>
struct AddProgramAtMode {
  Program program;
  double factor;
  T* table;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> k, At at) const {
    program.run<double>(
        [&](Operand operand) { return k[operand.number]; },
        [&](int /*n*/, double value) { table[at.index()] += static_cast<T>(factor * value); });
  }
};

/// The tables of a block on the CPU.
template <Real T>
class BlockTables {
 public:
  static constexpr Index kSize = ModeBlock<T>::kMaxPacks * kLanes<T>;

  void set_wavenumbers(const ModeBlock<T>& block) {
    exec::for_each_mode_on_host(block, [tables = tables_](Wavevector<T> k, PackLane<T> at) {
      tables[at.index()] = k.x;
      tables[kSize + at.index()] = k.y;
      tables[2 * kSize + at.index()] = k.z;
    });
  }

  void run(const Program& program, const ModeBlock<T>& block) {
    if (program.length == 0) return;
    run_in_batches<double, T>(program, block.packs * kLanes<T>,
                              {{tables_, kSize}, {}, {tables_ + 3 * kSize, kSize}}, 0);
  }

  HostTables<T> view() const { return {tables_, 2 * kSize, kSize, kLanes<T>}; }

 private:
  alignas(fft::kCacheLine) T tables_[MultiplierPart::kMostTables * kSize];
};

bool reads_tables(const MultiplierPart& part) {
  return std::any_of(part.terms.begin(), part.terms.begin() + part.count, [](const ModeTerm& term) {
    return term.real != ModeTerm::kNone || term.imaginary != ModeTerm::kNone;
  });
}

template <Real T>
void apply_parts_on_host(const std::vector<MultiplierPart>& parts, bool needs_wavenumbers,
                         const ModeBlock<T>& block, const std::array<ColumnView<T>, 2>& views) {
  BlockTables<T> tables;
  if (needs_wavenumbers) tables.set_wavenumbers(block);
  for (const MultiplierPart& part : parts) {
    tables.run(part.program, block);
    apply_terms_on_host<T>(block.packs, std::span(part.terms).first(part.count), views,
                           tables.view(), 0);
  }
}

template <Real T>
void add_program_on_host(const Program& program, const ModeBlock<T>& block, T factor, T* table) {
  BlockTables<T> tables;
  tables.set_wavenumbers(block);
  tables.run(program, block);
  fft::vectorized([=, values = tables.view().table(3), count = block.packs * kLanes<T>] {
    WHORL_INDEPENDENT_LANES
    for (Index i = 0; i < count; ++i) table[i] += factor * values[i];
  });
}

}  // namespace

ModeLoop multiplier_loop(const std::vector<MultiplierPart>& parts) {
  const bool needs_wavenumbers = std::any_of(parts.begin(), parts.end(), reads_tables);
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    if (!block.space.prefers_fused_kernels())
      return block.for_each_part([&](const ModeBlock<T>& some, Index offset) {
        apply_parts_on_host<T>(parts, needs_wavenumbers, some,
                               {in.from_mode(offset), out.from_mode(offset)});
      });
    for (const MultiplierPart& part : parts)
      exec::for_each_mode_fused(block, ApplyPartAtMode<T>{part, in, out});
  });
}

LinearLoop linear_program_loop(const Program& program) {
  return LinearLoop([=]<class T>(const ModeBlock<T>& block, T factor, T* table) {
    if (!block.space.prefers_fused_kernels())
      return add_program_on_host(program, block, factor, table);
    exec::for_each_mode_fused(block, AddProgramAtMode<T>{program, factor, table});
  });
}

}  // namespace whorl::solvers
