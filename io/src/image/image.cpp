#include "io/src/image/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/src/common/batches.hpp"
#include "io/src/image/figure.hpp"

namespace whorl::io {
namespace {

constexpr Index kMostSamples = 1024;

/// One direction of the picture.
struct SliceAxis {
  SliceAxis(const fft::Grid& grid, int grid_axis)
      : axis(grid_axis),
        has_walls(grid.has_walls(axis)),
        points(grid.points(axis)),
        stride(fft::divide_up(points, kMostSamples)),
        samples(fft::divide_up(points, stride)) {
    if (grid.bases()[axis] != fft::Basis::chebyshev) return;
    for (Index i = 0; i < points; i += stride) uneven.push_back(chebyshev_fraction(i, points));
  }

  /// The two samples on either side of a pixel's centre, and the weight of the second.
  struct Neighbours {
    Index first;
    Index second;
    double weight;
  };

  /// `pixels` cover the box. Those between a wall and the nearest sample show that sample.
  Neighbours neighbours(int pixel, int pixels) const {
    if (!uneven.empty()) return uneven_neighbours((pixel + 0.5) / pixels);
    const double cells = (pixel + 0.5) / pixels * static_cast<double>(points);
    const double place =
        (has_walls ? std::max(cells - 0.5, 0.0) : cells) / static_cast<double>(stride);
    const auto first = static_cast<Index>(place);
    return {first, next(first), place - std::floor(place)};
  }
  Neighbours uneven_neighbours(double place) const {
    const Index above = std::ranges::upper_bound(uneven, place) - uneven.begin();
    const Index first = std::max<Index>(above - 1, 0);
    if (above == 0 || above == samples) return {first, first, 0};
    return {first, above, (place - uneven[first]) / (uneven[above] - uneven[first])};
  }
  Index next(Index sample) const {
    return has_walls ? std::min(sample + 1, samples - 1) : (sample + 1) % samples;
  }

  int axis;
  bool has_walls;
  Index points;
  Index stride;
  Index samples;
  std::vector<double> uneven;  ///< on a Chebyshev axis, the samples' places from 0 to 1
};

struct Slice {
  SliceAxis across;
  SliceAxis up;
  std::vector<double> values;
};

double vector_magnitude(std::span<const double> components) {
  const double squares =
      std::inner_product(components.begin(), components.end(), components.begin(), 0.0);
  if (std::isnormal(squares)) return std::sqrt(squares);
  return std::accumulate(components.begin(), components.end(), 0.0,
                         [](double sum, double each) { return std::hypot(sum, each); });
}

Slice gather(const GridLayout& layout, const PointField& field, const ImageOptions& options) {
  Slice slice{
      {layout.grid, options.normal == 0 ? 1 : 0}, {layout.grid, options.normal == 2 ? 1 : 2}, {}};
  slice.values.resize(slice.across.samples * slice.up.samples);
  Box mine = layout.points;
  mine[options.normal] = intersect(mine[options.normal], {options.plane, options.plane + 1});

  field.prepare();
  std::vector<double> dense;
  for (const Box& batch : batches(layout, mine, field.components * Index{sizeof(double)})) {
    dense.resize(fft::volume(batch) * field.components);
    field.read(batch, dense);
    const double* value = dense.data();
    for (Index j = batch[slice.up.axis].begin; j < batch[slice.up.axis].end; ++j) {
      for (Index i = batch[slice.across.axis].begin; i < batch[slice.across.axis].end;
           ++i, value += field.components) {
        if (i % slice.across.stride != 0 || j % slice.up.stride != 0) continue;
        slice.values[j / slice.up.stride * slice.across.samples + i / slice.across.stride] =
            field.components == 1 ? *value : vector_magnitude({value, value + field.components});
      }
    }
  }
  layout.communicator.sum(slice.values);
  return slice;
}

Interval fitted_range(const std::vector<double>& values) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  double low = kLargest;
  double high = -kLargest;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const double largest = std::max(-low, high);
  if (largest < std::numeric_limits<double>::min()) return {-1, 1};
  // A field that is uniform but for rounding errors lies in the middle of its scale.
  if (high - low <= 1e-13 * largest)
    return {std::max(low - largest / 8, -kLargest), std::min(high + largest / 8, kLargest)};
  // The scale is centred on zero only if both signs are substantial, and not for a slight
  // undershoot.
  constexpr double kSigned = 0.2;
  if (std::min(-low, high) > kSigned * largest) return {-largest, largest};
  return {low, high};
}

/// Where a value lies in the range: 0 at its low end and 1 at its high end. The result is NaN if
/// the value is not finite, and otherwise small enough to interpolate.
double fraction_of_range(double value, Interval range) {
  if (!std::isfinite(value)) return std::numeric_limits<double>::quiet_NaN();
  const double scale = std::isfinite(range.high - range.low) ? 1 : 0.5;
  return std::clamp((scale * value - scale * range.low) / (scale * range.high - scale * range.low),
                    -1e6, 1e6);
}

constexpr Colour kBackground{255, 255, 255};
constexpr Colour kInk{32, 32, 40};

double interpolated(const double* samples, const SliceAxis::Neighbours& at) {
  return samples[at.first] + at.weight * (samples[at.second] - samples[at.first]);
}

/// The slice holds fractions of the range.
void draw_plane(Canvas& canvas, const Rectangle& plot, const Slice& slice,
                const ColourMap& colours) {
  std::vector<SliceAxis::Neighbours> columns(plot.width);
  for (int x = 0; x < plot.width; ++x) columns[x] = slice.across.neighbours(x, plot.width);
  std::vector<double> line(slice.across.samples);
  for (int y = 0; y < plot.height; ++y) {
    const auto [first, second, weight] = slice.up.neighbours(y, plot.height);
    const SliceAxis::Neighbours rows{first * slice.across.samples, second * slice.across.samples,
                                     weight};
    for (std::size_t i = 0; i < line.size(); ++i) line[i] = interpolated(&slice.values[i], rows);
    const std::span<Colour> pixels = canvas.row(plot.bottom() - 1 - y).subspan(plot.left);
    for (int x = 0; x < plot.width; ++x) pixels[x] = colours(interpolated(line.data(), columns[x]));
  }
}

/// Draws a line, and fills the area between it and `zero`. That and the slice hold fractions of the
/// range.
void draw_curve(Canvas& canvas, const Figure& figure, const Slice& slice, double zero,
                const ColourMap& colours) {
  const Rectangle& plot = figure.plot;
  const auto y_of = [&](double fraction) {
    return figure.bar.bottom() - fraction * figure.bar.height;
  };
  const auto row_of = [&](double fraction) {
    return static_cast<int>(
        std::lround(std::clamp<double>(y_of(fraction), plot.top, plot.bottom())));
  };
  for (int x = 0; x < plot.width; ++x) {
    const double value = interpolated(slice.values.data(), slice.across.neighbours(x, plot.width));
    const int top = std::isnan(value) ? plot.top : row_of(std::max(value, zero));
    const int bottom = std::isnan(value) ? plot.bottom() : row_of(std::min(value, zero));
    canvas.fill({plot.left + x, top, 1, bottom - top}, colours(value));
  }
  const double spacing = plot.width * static_cast<double>(slice.across.stride) /
                         static_cast<double>(slice.across.points);
  Mask line(plot);
  const bool has_walls = slice.across.has_walls;
  const double left =
      plot.left + (has_walls ? 0.5 * plot.width / static_cast<double>(slice.across.points) : 0);
  const std::vector<double>& uneven = slice.across.uneven;
  for (Index i = 0; i < slice.across.samples - (has_walls ? 1 : 0); ++i) {
    const double x = uneven.empty() ? left + static_cast<double>(i) * spacing
                                    : plot.left + plot.width * uneven[i];
    const double width = uneven.empty() ? spacing : plot.width * (uneven[i + 1] - uneven[i]);
    const double from = y_of(slice.values[i]);
    const double to = y_of(slice.values[slice.across.next(i)]);
    if (!std::isnan(from + to)) line.add_line({x, from}, {x + width, to}, 1.6);
  }
  canvas.paint(line, kInk);
}

Canvas draw(Slice slice, const FigureContents& contents, const ColourMap& colours) {
  const Figure figure = lay_out_figure(contents);
  Canvas canvas(figure.width, figure.height, kBackground);
  for (double& value : slice.values) value = fraction_of_range(value, contents.values);
  if (contents.up) {
    draw_plane(canvas, figure.plot, slice, colours);
  } else {
    draw_curve(canvas, figure, slice, fraction_of_range(0, contents.values), colours);
  }
  const Rectangle& bar = figure.bar;
  for (int y = 0; y < bar.height; ++y)
    canvas.fill({bar.left, bar.bottom() - 1 - y, bar.width, 1}, colours((y + 0.5) / bar.height));
  canvas.frame(figure.plot, kInk);
  canvas.frame(bar, kInk);
  for (const Rectangle& tick : figure.ticks) canvas.fill(tick, kInk);
  for (const Mask& text : figure.texts) canvas.paint(text, kInk);
  return canvas;
}

std::string picture_subject(const GridLayout& layout, const PointField& field,
                            const ImageOptions& options) {
  std::string subject = field.name + (field.components > 1 ? " magnitude" : "");
  if (layout.grid.dimensions() < 3) return subject;
  // The further the box lies from zero, the more digits the plane's coordinate needs.
  const int axis = options.normal;
  const double sides_away = std::max(1.0, std::abs(layout.origin[axis]) / layout.length[axis]);
  const int digits = 4 + static_cast<int>(std::ceil(std::log10(sides_away)));
  const double coordinate = layout.coordinate(axis, options.plane);
  const bool is_zero = std::abs(coordinate) < 1e-6 * layout.spacing(axis);
  return fmt::format("{} at {} = {}", subject, "xyz"[axis],
                     typeset_number(is_zero ? 0 : coordinate, digits));
}

FigureAxis box_side(const GridLayout& layout, int axis) {
  const double end = layout.origin[axis] + layout.length[axis];
  return {{"xyz"[axis]}, {layout.origin[axis], std::min(end, std::numeric_limits<double>::max())}};
}

}  // namespace

void write_image(const Path& path, const GridLayout& layout, Instant instant,
                 const PointField& field, const ImageOptions& options) {
  Slice slice = gather(layout, field, options);
  layout.communicator.on_root([&] {
    const Interval range = options.range ? Interval{(*options.range)[0], (*options.range)[1]}
                                         : fitted_range(slice.values);
    const FigureContents contents{
        .subject = picture_subject(layout, field, options),
        .instant = instant,
        .across = box_side(layout, slice.across.axis),
        .up = layout.grid.dimensions() > 1 ? std::optional(box_side(layout, slice.up.axis))
                                           : std::nullopt,
        .values = range,
        .samples = static_cast<int>(std::max(slice.across.samples, slice.up.samples))};
    const ColourMap colours(
        options.colour_map.value_or(range.low == -range.high ? "RdBu_r" : "magma"));
    make_directories(path.parent_path());
    replace_file(path, draw(std::move(slice), contents, colours).to_png());
  });
}

}  // namespace whorl::io
