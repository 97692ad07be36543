// The term by which a solid holds a field; see solid.hpp.
#pragma once

#include "solvers/src/equations/common/solid.hpp"

namespace whorl::solvers {

/// rate profile(mask) (target - q) for a field q of `Count` components. If there is a target, the
/// outputs must hold it on entry; see after_target().
template <int Count>
struct Penalty {
  static constexpr int kProducts = Count;
  int input;  ///< the index of q among the inputs
  int mask;
  PenaltyRate rate;
  bool has_target;
  bool spares_mean = false;
  PenaltyProfile profile{};

  Penalty at(const PointContext& context) const {
    return {input, mask, rate, has_target, spares_mean, rate.profile(context.means)};
  }

  template <class T>
  WHORL_KERNEL T target(Values<T> out, int c) const {
    return has_target ? out[c] : 0;
  }

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<const T> media, Values<T> out) const {
    const T s = media[mask];
    const T strength =
        s * (static_cast<T>(profile.linear) +
             s * (static_cast<T>(profile.quadratic) + s * static_cast<T>(profile.cubic)));
    WHORL_UNROLLED
    for (int c = 0; c < Count; ++c) out[c] = strength * (target(out, c) - in[input + c]);
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    const T factor = spares_mean ? unless_mean(k) : 1;
    WHORL_UNROLLED
    for (int c = 0; c < Count; ++c) tendency.add(c, factor * in[c]);
  }
};

/// Returns a loop that sets the outputs to the target, if there is one, and then runs `loop`.
inline PointLoop after_target(const PenaltyTarget& target, const PointLoop& loop) {
  if (!target.loop) return loop;
  return PointLoop([first = *target.loop, loop]<class T>(const PointFields<T>& points) {
    first.in<T>()(points);
    loop.in<T>()(points);
  });
}

template <int Count>
void add_penalty(const Field& field, const Penalty<Count>& penalty, const PenaltyTarget& target,
                 Model& model) {
  NonlinearTerm term = NonlinearTerm::of(field, penalty);
  term.multiply = after_target(target, term.multiply);
  term.is_extra = true;
  model.equations.add_term(term);
}

/// A length in 1D, and an area in 2D.
inline double volume_of_box(const Domain& domain) {
  return domain.length[0] * domain.length[1] * domain.length[2];
}

}  // namespace whorl::solvers
