// Reads one component of a field from a dataset, as [z][y][x] whatever the dataset's own order.
#pragma once

#include "io/src/input/placement.hpp"

namespace whorl::io {

/// Points are numbered as they are stored until place() is called, and from the box's lower corner
/// after that. Functions are collective if they take a communicator. They throw UnsuitableFile
/// where stated, and std::runtime_error if the file is damaged.
class ComponentReader {
 public:
  /// Prepares to read one `component` of a dataset that should have `components` of them. It reads
  /// no values. Throws UnsuitableFile if the dataset's type or shape does not fit the request.
  ComponentReader(const DataFile& file, Dataset dataset, int component, int components,
                  FieldRequest request);

  /// Positions the points in the box by the file's coordinates. Throws UnsuitableFile if they do
  /// not fit the box.
  void place();
  /// Makes read() return the values that the file marks as missing like any others.
  void ignore_fill_values() { dataset_.fill_values.clear(); }

  const Dataset& dataset() const { return dataset_; }
  /// A letter for each of the dataset's dimensions, as in the deck's `axes`.
  const std::string& axes() const { return axes_; }
  const Box& points() const { return points_; }
  const std::array<std::optional<Coordinates>, 3>& coordinates() const { return coordinates_; }
  const std::array<AxisPlacement, 3>& placements() const { return placements_; }
  /// Whether x varies fastest in the file and z slowest, so that a few rows are quickly read.
  bool has_rows_along_x() const;

  /// Says how the dataset is read, as in "c [12, 10] as xy, placed by the coordinates x, y".
  std::string describe() const;

  /// Fills a dense [z][y][x] array. Values are unpacked, and mapped through the request's labels if
  /// it has any. A value that is missing or has no label becomes NaN.
  void read(const Box& box, std::span<double> dense) const;
  /// Like read(), with a different box on each rank. The ranks read contiguous parts of the file
  /// and then exchange them. Throws CollectiveError if the file is damaged.
  void read_together(const Box& box, std::span<double> dense,
                     const fft::Communicator& communicator) const;

  struct Scan {
    std::uint64_t checksum;  ///< of the values of read(); independent of the ranks
    /// Names the first point whose value is not finite, and the cause. Empty if there is none.
    std::string error;
  };
  /// Reads every value once, and keeps none. Throws CollectiveError if the file is damaged.
  Scan scan(const fft::Communicator& communicator) const;

 private:
  using Point = std::array<Index, 3>;

  void find_coordinates(const DataFile& file, std::array<std::optional<Coordinates>, 3> nearby);
  void require_the_grid(int components) const;
  void require_no_repeated_plane(int axis) const;
  void require_no_point_on_walls(int axis) const;
  AxisPlacement place_across_chebyshev_axis(int axis) const;
  Index stored_index(int axis, Index point) const;
  /// Returns the index range in each of the dataset's dimensions, for a box that does not wrap
  /// around in the file.
  std::vector<fft::Range> ranges_of(const Box& part) const;
  /// The axes (0, 1, 2 for x, y, z), ordered from the slowest-varying in the file to the fastest.
  std::vector<int> storage_order() const;
  int slowest_axis() const;
  /// Cuts a box along the file's slowest axis into batches of bounded size.
  std::vector<Box> batches_of(const Box& box) const;
  std::vector<Box> share_of(const fft::Communicator& communicator) const;
  void read_part(const Box& part, const Box& box, std::span<double> dense) const;
  void interpret(std::span<double> values) const;
  std::string describe_invalid_value(const Point& point) const;

  Dataset dataset_;
  FieldRequest request_;
  std::string axes_;
  std::string coordinate_error_;  ///< why the coordinates are unusable; place() reports it
  Index component_;
  Index time_ = 0;
  Box points_{{{0, 1}, {0, 1}, {0, 1}}};
  std::array<std::optional<Coordinates>, 3> coordinates_{};
  std::array<AxisPlacement, 3> placements_{};
};

/// Finds the dataset with the field's name, at the file's top level or else in one of its groups.
/// Throws UnsuitableFile if several groups have one.
std::optional<std::string> find_by_name(const DataFile& file, const FieldRequest& request);

/// Lists the datasets other than coordinates, as in "[a, b]". A long list is abridged.
std::string list_datasets(const DataFile& file);

/// Returns a reader for each component, on which place() has not been called. If the request names
/// no dataset, the one with the field's name is used, or else the only one that fits. Throws
/// UnsuitableFile.
std::vector<ComponentReader> open_field(const DataFile& file, const FieldRequest& request);

}  // namespace whorl::io
