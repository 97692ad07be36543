// The part of ComponentReader that reads values.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "fftcore/src/mpi/box_transfer.hpp"
#include "io/src/input/component_reader.hpp"

namespace whorl::io {
namespace {

using Strides = std::array<Index, 3>;
using fft::dense_strides;

/// The offset of the first point of `part` in a dense array over `box`.
Index corner_of(const Box& part, const Box& box) {
  Index offset = 0;
  for (int axis = 0; axis < 3; ++axis)
    offset += (part[axis].begin - box[axis].begin) * dense_strides(box).at(axis);
  return offset;
}

/// Copies `part` into a dense array over `box`. The loops are blocked, so that the data stays in
/// the cache whichever axis varies fastest in the source.
void copy_part(const double* source, const Strides& from, const Box& part, const Box& box,
               std::span<double> dense) {
  constexpr Index kBlock = 16;
  const Index width = std::abs(from[0]) < kBlock ? part[0].size() : kBlock;
  const Strides to = dense_strides(box);
  double* const target = dense.data() + corner_of(part, box);
  for (Index z0 = 0; z0 < part[2].size(); z0 += kBlock) {
    for (Index y0 = 0; y0 < part[1].size(); y0 += kBlock) {
      for (Index x0 = 0; x0 < part[0].size(); x0 += width) {
        const Index x1 = std::min(part[0].size(), x0 + width);
        for (Index y = y0; y < std::min(part[1].size(), y0 + kBlock); ++y) {
          for (Index z = z0; z < std::min(part[2].size(), z0 + kBlock); ++z) {
            for (Index x = x0; x < x1; ++x)
              target[z * to[2] + y * to[1] + x] = source[z * from[2] + y * from[1] + x * from[0]];
          }
        }
      }
    }
  }
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

double unpacked(double value, const Dataset& dataset) {
  return dataset.packing ? value * dataset.packing->scale + dataset.packing->offset : value;
}

bool is_fill_value(double stored, const Dataset& dataset) {
  return std::ranges::find(dataset.fill_values, stored) != dataset.fill_values.end();
}

}  // namespace

void ComponentReader::interpret(std::span<double> values) const {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  const std::map<double, double>& labels = request_.labels;
  if (labels.empty()) {
    for (const double fill : dataset_.fill_values) std::ranges::replace(values, fill, kMissing);
  }
  if (dataset_.packing) {
    for (double& value : values) value = unpacked(value, dataset_);
  }
  if (labels.empty()) return;
  // A fill value that has a label is a value like any other.
  for (double& value : values) {
    const auto label = labels.find(value);
    value = label != labels.end() && label->first == value ? label->second : kMissing;
  }
}

void ComponentReader::read_part(const Box& part, const Box& box, std::span<double> dense) const {
  std::vector<fft::Range> ranges = ranges_of(part);
  Strides strides{};
  Index count = 1;
  Index corner = 0;
  for (std::size_t n = 0; n < ranges.size(); ++n) {
    const std::size_t d = dataset_.is_column_major ? n : ranges.size() - 1 - n;
    if (const int axis = axes_[d] - 'x'; axis >= 0) {
      const bool descending = placements_.at(axis).descending;
      strides.at(axis) = descending ? -count : count;
      if (descending) corner += (ranges[d].size() - 1) * count;
    } else if (axes_[d] == 'c' && n == 0) {
      // It is faster to read interleaved components together than to have the library pick one.
      corner += component_;
      ranges[d] = {0, dataset_.dimensions[d].size};
    }
    count *= ranges[d].size();
  }
  std::vector<double> values(count);
  dataset_.read(ranges, values);
  interpret(values);
  copy_part(values.data() + corner, strides, part, box, dense);
}

std::vector<Box> ComponentReader::batches_of(const Box& box) const {
  constexpr Index kPointsAtOnce = Index{1} << 20U;
  if (fft::volume(box) == 0) return {};
  const int axis = slowest_axis();
  const Index planes = fft::divide_up(kPointsAtOnce, fft::volume(box) / box[axis].size());
  std::vector<Box> batches;
  for (Index first = box[axis].begin; first < box[axis].end; first += planes) {
    batches.push_back(box);
    batches.back()[axis] = fft::intersect(box[axis], {first, first + planes});
  }
  return batches;
}

std::vector<Box> ComponentReader::share_of(const fft::Communicator& communicator) const {
  Box share = points_;
  fft::Range& planes = share[slowest_axis()];
  planes = fft::Partition{planes, communicator.size()}[communicator.rank()];
  return batches_of(share);
}

void ComponentReader::read(const Box& box, std::span<double> dense) const {
  // Along each axis, the file's points wrap around at one place.
  for (unsigned sides = 0; sides < 8; ++sides) {
    Box part = points_;
    for (unsigned axis = 0; axis < 3; ++axis)
      (((sides >> axis) & 1U) != 0 ? part[axis].end : part[axis].begin) = placements_[axis].cells;
    for (const Box& batch : batches_of(fft::intersect(part, box))) read_part(batch, box, dense);
  }
}

void ComponentReader::read_together(const Box& box, std::span<double> dense,
                                    const fft::Communicator& communicator) const {
  const std::vector<Box> wanted = fft::gather_boxes(communicator, box);
  std::vector<Box> batches = share_of(communicator);
  batches.resize(static_cast<std::size_t>(communicator.max(static_cast<double>(batches.size()))));
  std::vector<double> values;
  std::vector<std::vector<double>> sent(communicator.size());
  for (const Box& batch : batches) {
    communicator.together([&] {
      values.resize(fft::volume(batch));
      read(batch, values);
      for (int rank = 0; rank < communicator.size(); ++rank) {
        const Box part = fft::intersect(batch, wanted[rank]);
        sent[rank].resize(fft::volume(part));
        if (sent[rank].empty()) continue;
        copy_part(&values[corner_of(part, batch)], dense_strides(batch), part, part, sent[rank]);
      }
    });
    const std::vector<Box> theirs = fft::gather_boxes(communicator, batch);
    const std::vector<std::vector<double>> received = communicator.all_to_all(sent);
    for (int rank = 0; rank < communicator.size(); ++rank) {
      if (const Box part = fft::intersect(theirs[rank], box); fft::volume(part) > 0)
        copy_part(received[rank].data(), dense_strides(part), part, box, dense);
    }
  }
}

ComponentReader::Scan ComponentReader::scan(const fft::Communicator& communicator) const {
  const Strides strides = dense_strides(points_);
  std::uint64_t sum = 0;
  Index first_bad = fft::volume(points_);
  communicator.together([&] {
    std::vector<double> values;
    for (const Box& batch : share_of(communicator)) {
      values.resize(fft::volume(batch));
      read(batch, values);
      auto value = values.begin();
      for (Index row = 0; row < batch[1].size() * batch[2].size(); ++row) {
        const Index start = (batch[2].begin + row / batch[1].size()) * strides[2] +
                            (batch[1].begin + row % batch[1].size()) * strides[1];
        for (Index at = start + batch[0].begin; at < start + batch[0].end; ++at, ++value) {
          sum += scrambled(std::bit_cast<std::uint64_t>(*value) ^ scrambled(at + 1));
          if (!std::isfinite(*value)) first_bad = std::min(first_bad, at);
        }
      }
    }
  });
  Scan result{communicator.wrapping_sum(sum), ""};
  const auto bad = static_cast<Index>(communicator.min(static_cast<double>(first_bad)));
  if (bad == fft::volume(points_)) return result;
  result.error = communicator.from_root([&] {
    return describe_invalid_value(
        {bad % strides[1], bad % strides[2] / strides[1], bad / strides[2]});
  });
  return result;
}

std::string ComponentReader::describe_invalid_value(const Point& point) const {
  Box box;
  std::vector<std::string> position;
  for (int axis = 0; axis < 3; ++axis) {
    box[axis] = {point[axis], point[axis] + 1};
    if (axis >= request_.grid.dimensions()) continue;
    const std::optional<Coordinates>& given = coordinates_.at(axis);
    const double cells =
        static_cast<double>(point[axis]) + (request_.grid.has_walls(axis) ? 0.5 : 0);
    double share = cells / static_cast<double>(points_[axis].end);
    if (request_.grid.bases()[axis] == fft::Basis::chebyshev)
      share = (1 - std::cos(std::numbers::pi * share)) / 2;
    position.push_back(
        fmt::format("{:g}", given ? given->values[stored_index(axis, point[axis])]
                                  : request_.origin[axis] + share * request_.length[axis]));
  }
  const std::vector<fft::Range> ranges = ranges_of(box);
  std::vector<Index> indices;
  for (const fft::Range range : ranges) indices.push_back(range.begin);
  // As in a snapshot, the last index may be that of a component, and then is no part of the point.
  const bool ends_with_component = axes_.back() == 'c';
  if (ends_with_component) indices.pop_back();
  const std::string place = fmt::format(
      "at {}[{}]{}, the point ({})", dataset_.name, fmt::join(indices, ", "),
      ends_with_component ? fmt::format("[{}]", component_) : "", fmt::join(position, ", "));

  double stored = 0;
  dataset_.read(ranges, {&stored, 1});
  if (is_fill_value(stored, dataset_)) {
    return fmt::format("has the fill value {:g}, which marks missing data, {}; fill the gaps first",
                       stored, place);
  }
  const double value = unpacked(stored, dataset_);
  if (!std::isfinite(value)) return "has a value that is not finite, " + place;
  return fmt::format("has the value {} {}, and '{}.labels' has no entry for it", value, place,
                     request_.block);
}

}  // namespace whorl::io
