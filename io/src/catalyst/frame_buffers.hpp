// The buffers in which the fields of one step (a frame) are passed to a plugin.
#pragma once

#include <stdexcept>
#include <variant>
#include <vector>

#include "io/catalyst/adaptor.h"
#include "io/src/catalyst/ghosted_block.hpp"

namespace whorl::io {

// The channels under which scripts find the grid. The second is the name that ParaView's GUI gives
// to opened snapshots, so that scripts exported from it work unchanged.
inline constexpr std::array<const char*, 2> kChannels{"grid", "snapshots.xdmf"};

/// The arrays are kept between steps, because ParaView may read them again when it shuts down.
class FrameBuffers {
 public:
  explicit FrameBuffers(const GridLayout& layout) : layout_(layout), block_(layout) {
    if (!layout.grid.has_chebyshev()) return;
    for (int axis = 0; axis < 3; ++axis) {
      for (Index i = block_.points()[axis].begin; i < block_.points()[axis].end; ++i)
        coordinates_[axis].push_back(layout.coordinate(axis, i));
    }
  }

  /// Collective; throws CollectiveError.
  WhorlFrame fill(Instant instant, std::span<const PointField> fields) {
    if (arrays_.empty()) layout_.communicator.together([&] { allocate(fields); });
    for (std::size_t f = 0; f < fields.size(); ++f) {
      std::visit(
          [&](auto& values) {
            block_.fill(fields[f], std::span(values));
            views_[f] = {fields[f].name.c_str(), GhostedBlock::components(fields[f]),
                         values.data()};
          },
          arrays_[f]);
    }
    WhorlFrame frame{};
    frame.step = instant.step;
    frame.time = instant.time;
    for (int axis = 0; axis < 3; ++axis) {
      frame.origin[axis] = layout_.coordinate(axis, 0);
      frame.spacing[axis] = axis < layout_.grid.dimensions() ? layout_.spacing(axis) : 1;
      frame.coordinates[axis] = coordinates_[axis].empty() ? nullptr : coordinates_[axis].data();
      frame.whole[axis] = static_cast<int>(block_.whole()[axis].size());
      frame.first[axis] = static_cast<int>(block_.points()[axis].begin);
      frame.count[axis] = static_cast<int>(block_.points()[axis].size());
    }
    frame.ghost_cells = ghosts_.empty() ? nullptr : ghosts_.data();
    frame.cell_count = std::ssize(ghosts_);
    frame.single_precision = static_cast<int>(layout_.single_precision);
    frame.field_count = static_cast<int>(views_.size());
    frame.fields = views_.data();
    frame.channel_count = kChannels.size();
    frame.channels = kChannels.data();
    return frame;
  }

 private:
  using Array = std::variant<std::vector<float>, std::vector<double>>;

  void allocate(std::span<const PointField> fields) try {
    for (const PointField& field : fields) {
      const Index size = fft::volume(block_.points()) * GhostedBlock::components(field);
      arrays_.push_back(layout_.single_precision ? Array(std::vector<float>(size))
                                                 : Array(std::vector<double>(size)));
    }
    views_.resize(fields.size());
    if (layout_.communicator.size() > 1) ghosts_ = block_.ghost_cells();
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("there is no memory for its fields");
  }

  GridLayout layout_;
  GhostedBlock block_;
  std::array<std::vector<double>, 3> coordinates_;  ///< empty if the grid is uniform
  std::vector<Array> arrays_;
  std::vector<WhorlField> views_;
  std::vector<std::uint8_t> ghosts_;
};

}  // namespace whorl::io
