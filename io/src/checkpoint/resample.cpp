#include "io/src/checkpoint/resample.hpp"

#include <numbers>

#include "io/src/common/batches.hpp"

namespace whorl::io {
namespace {

using fft::Range;
using Mode = std::complex<double>;

/// A range of modes along an axis that is contiguous in both the target and the source.
struct ModeRange {
  Range in_target;
  Index shift;  ///< index in the source - index in the target
};

class AxisMap {
 public:
  AxisMap(const ModeSource& source, const fft::Grid& target, int axis, fft::Parity parity) {
    target.has_walls(axis) ? map_between_walls(source, target, axis, parity)
                           : map_periodic(source, target, axis);
  }

  /// The range of the mode numbers from zero up, and that of the negative ones.
  const std::array<ModeRange, 2>& ranges() const { return ranges_; }
  double weight(Index place) const {
    return place == scaled_[0] || place == scaled_[1] ? scale_ : 1;
  }

 private:
  void map_periodic(const ModeSource& source, const fft::Grid& target, int axis) {
    const Index stored = source.modes[axis].size();
    const bool resized = source.points[axis] != target.points(axis);
    const bool is_half = target.is_one_sided(axis);
    const Index highest = std::min({is_half ? stored - 1 : stored / 2, target.highest_mode(axis),
                                    (target.points(axis) - (resized ? 1 : 0)) / 2});
    const Index end = target.modes(axis);
    ranges_ = {
        ModeRange{{0, highest + 1}, 0},
        ModeRange{{is_half ? end : std::max(end - highest, highest + 1), end}, stored - end}};
    if (!resized || 2 * highest != source.points[axis]) return;
    scaled_ = {highest, is_half ? -1 : end - highest};
    // On a half axis other than x, a mode gains a factor sqrt(2) once it has a conjugate.
    scale_ = is_half && axis > 0 ? std::numbers::sqrt2 / 2 : 0.5;
  }

  void map_between_walls(const ModeSource& source, const fft::Grid& target, int axis,
                         fft::Parity parity) {
    ranges_[0] = {fft::intersect(source.modes[axis], target.used_modes(axis, parity)), 0};
    const Index theirs = source.points[axis];
    const Index ours = target.points(axis);
    if (theirs == ours) return;
    // The highest sine of the coarser grid is the one that is stored without a factor sqrt(2).
    scaled_[0] = std::min(theirs, ours);
    scale_ = theirs < ours ? std::numbers::sqrt2 / 2 : std::numbers::sqrt2;
  }

  std::array<ModeRange, 2> ranges_{};
  std::array<Index, 2> scaled_{-1, -1};
  double scale_ = 1;
};

/// Fills the part of a batch that lies in the given range along each axis.
void fill_part(const ModeSource& source, const std::array<AxisMap, 3>& maps,
               const std::array<ModeRange, 3>& ranges, const Box& batch, std::span<Mode> modes) {
  Box part;
  Box wanted;
  for (int axis = 0; axis < 3; ++axis) {
    part[axis] = fft::intersect(batch[axis], ranges[axis].in_target);
    wanted[axis] = {part[axis].begin + ranges[axis].shift, part[axis].end + ranges[axis].shift};
  }
  std::vector<Mode> fetched(fft::volume(part));
  source.fetch(fetched.empty() ? Box{} : wanted, fetched);
  auto mode = fetched.begin();
  for (Index z = part[2].begin; z < part[2].end; ++z) {
    for (Index y = part[1].begin; y < part[1].end; ++y) {
      const Index row =
          ((z - batch[2].begin) * batch[1].size() + y - batch[1].begin) * batch[0].size();
      const double weight = maps[2].weight(z) * maps[1].weight(y);
      for (Index x = part[0].begin; x < part[0].end; ++x)
        modes[row + x - batch[0].begin] = weight * maps[0].weight(x) * *mode++;
    }
  }
}

}  // namespace

void resample(const ModeSource& source, const GridLayout& layout, const ModeField& field,
              int component) {
  const auto map = [&](int axis) {
    return AxisMap(source, layout.grid, axis, field.walls.parity(component));
  };
  const std::array maps{map(0), map(1), map(2)};
  std::vector<Mode> modes;
  for (const Box& batch : batches(layout, layout.modes, sizeof(Mode))) {
    modes.assign(fft::volume(batch), {});
    for (const ModeRange& z : maps[2].ranges()) {
      for (const ModeRange& y : maps[1].ranges())
        fill_part(source, maps, {maps[0].ranges().front(), y, z}, batch, modes);
    }
    field.write(component, batch, modes);
  }
}

}  // namespace whorl::io
