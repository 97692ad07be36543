#include "solvers/src/expression/arithmetic_chain.hpp"

#include "fftcore/src/simd/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/src/expression/arithmetic_chain.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace whorl::solvers::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Runs a chain at the points that fill so many registers.
template <Real T, int Registers>
class Chain {
 public:
  using Tag = hn::CappedTag<T, kLanes<T>>;
  static constexpr Index kWidth = hn::MaxLanes(Tag());
  static constexpr Index kPoints = Registers * kWidth;

  static HWY_INLINE int run(const Program& program, int first, Index point,
                            const BatchArrays<T>& arrays) {
    Held held;
    WHORL_UNROLLED
    for (hn::Vec<Tag>& one : held) one = hn::Zero(Tag());
    int number = first;
    for (int last = -1; number < program.length; ++number) {
      const Program::Instruction next = program.instructions[number];
      if (!is_arithmetic(next.operation)) break;
      const Operands operands{program, arrays, point};
      const bool is_swapped = !next.a.is_temporary(last) && next.b.is_temporary(last);
      if (!is_swapped && !next.a.is_temporary(last))
        combine<Operation::copy, true>(held, operands, next.a);
      perform_on(held, next, is_swapped, operands);
      last = next.result;
      if (program.is_only_passed_on(number)) continue;
      const int output = last - Program::kMostTemporaries;
      T* const to = (output < 0 ? &arrays.temporaries[last] : &arrays.out[output]) + point;
      WHORL_UNROLLED
      for (int i = 0; i < Registers; ++i) hn::StoreU(held[i], Tag(), to + i * kWidth);
    }
    return number;
  }

 private:
  using Held = hn::Vec<Tag>[Registers];

  struct Operands {
    const Program& program;
    const BatchArrays<T>& arrays;
    Index point;
  };

  template <Operation Which>
  static HWY_INLINE hn::Vec<Tag> apply(hn::Vec<Tag> a, [[maybe_unused]] hn::Vec<Tag> b) {
    if constexpr (Which == Operation::add) return hn::Add(a, b);
    if constexpr (Which == Operation::subtract) return hn::Sub(a, b);
    if constexpr (Which == Operation::multiply) return hn::Mul(a, b);
    if constexpr (Which == Operation::divide) return hn::Div(a, b);
    if constexpr (Which == Operation::negate) return hn::Neg(a);
    if constexpr (Which == Operation::square) return hn::Mul(a, a);
    if constexpr (Which == Operation::cube) return hn::Mul(hn::Mul(a, a), a);
    return a;
  }

  /// The held values are the first operand of the operation or, if `Swapped`, the second.
  template <Operation Which, bool Swapped = false>
  static HWY_INLINE void combine(Held& held, const Operands& operands, Operand other) {
    const auto& [program, arrays, point] = operands;
    if (other.kind == Operand::Kind::constant) {
      const hn::Vec<Tag> value = hn::Set(
          Tag(), static_cast<T>(other.number == 0 ? arrays.time : program.constants[other.number]));
      WHORL_UNROLLED
      for (hn::Vec<Tag>& one : held)
        one = Swapped ? apply<Which>(value, one) : apply<Which>(one, value);
      return;
    }
    const T* const from = other.kind == Operand::Kind::temporary ? &arrays.temporaries[other.number]
                          : other.kind == Operand::Kind::input   ? &arrays.in[other.number]
                                                                 : &arrays.media[other.number];
    WHORL_UNROLLED
    for (int i = 0; i < Registers; ++i) {
      const hn::Vec<Tag> value = hn::LoadU(Tag(), from + point + i * kWidth);
      held[i] = Swapped ? apply<Which>(value, held[i]) : apply<Which>(held[i], value);
    }
  }

  template <Operation Which>
  static HWY_INLINE void replace(Held& held) {
    WHORL_UNROLLED
    for (hn::Vec<Tag>& one : held) one = apply<Which>(one, one);
  }

  static HWY_INLINE void perform_on(Held& held, Program::Instruction next, bool is_swapped,
                                    const Operands& operands) {
    using enum Operation;
    const Operand other = is_swapped ? next.a : next.b;
    switch (next.operation) {
      case add: return combine<add>(held, operands, other);
      case multiply: return combine<multiply>(held, operands, other);
      case subtract:
        return is_swapped ? combine<subtract, true>(held, operands, other)
                          : combine<subtract>(held, operands, other);
      case divide:
        return is_swapped ? combine<divide, true>(held, operands, other)
                          : combine<divide>(held, operands, other);
      case negate: return replace<negate>(held);
      case square: return replace<square>(held);
      case cube: return replace<cube>(held);
      default: return;
    }
  }
};

template <Real T>
int run_chain(const Program& program, int first, fft::Range batch, const BatchArrays<T>& whole) {
  const auto from_start = [&]<class U>(Values<U> values) {
    return Values<U>{values.first == nullptr ? nullptr : values.first + batch.begin, values.stride};
  };
  const BatchArrays<T> arrays{from_start(whole.in), from_start(whole.media), from_start(whole.out),
                              whole.temporaries, whole.time};
  const Index points = batch.size();
  // Decoding an instruction takes about as long as performing it on this many registers.
  using Wide = Chain<T, HWY_TARGET == HWY_AVX3 && sizeof(T) == sizeof(double) ? 16 : 8>;
  using Narrow = Chain<T, 1>;
  int end = first;
  Index point = 0;
  for (; point + Wide::kPoints <= points; point += Wide::kPoints)
    end = Wide::run(program, first, point, arrays);
  for (; point < points; point += Narrow::kPoints) end = Narrow::run(program, first, point, arrays);
  return end;
}

}  // namespace

int run_on_doubles(const Program& program, int first, fft::Range batch,
                   const BatchArrays<double>& arrays) {
  return run_chain(program, first, batch, arrays);
}
int run_on_floats(const Program& program, int first, fft::Range batch,
                  const BatchArrays<float>& arrays) {
  return run_chain(program, first, batch, arrays);
}

}  // namespace whorl::solvers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::solvers {

HWY_EXPORT(run_on_doubles);
HWY_EXPORT(run_on_floats);

int run_arithmetic_chain(const Program& program, int first, fft::Range batch,
                         const BatchArrays<double>& arrays) {
  return HWY_DYNAMIC_DISPATCH(run_on_doubles)(program, first, batch, arrays);
}
int run_arithmetic_chain(const Program& program, int first, fft::Range batch,
                         const BatchArrays<float>& arrays) {
  return HWY_DYNAMIC_DISPATCH(run_on_floats)(program, first, batch, arrays);
}

}  // namespace whorl::solvers
#endif
