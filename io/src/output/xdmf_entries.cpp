#include "io/src/output/xdmf_entries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/src/format/field_file.hpp"
#include "io/src/hdf5/hdf5.hpp"
#include "io/src/output/trajectories.hpp"
#include "options/src/ascii.hpp"

namespace whorl::io {
namespace {

/// XDMF lists axes as z y x. Every mesh is given three, because ParaView would put a 2D mesh in the
/// y-z plane.
struct Mesh {
  explicit Mesh(const FileContents& snapshot) {
    for (std::size_t axis = 0; axis < snapshot.points.size(); ++axis) {
      const std::vector<double>& at = snapshot.coordinates[axis];
      if (at.empty()) throw std::runtime_error("it has no coordinates");
      shape[2 - axis] = std::ssize(at);
      origin[2 - axis] = at[0];
      // The coordinates give only the stride, since their difference is inexact far from zero.
      const double cell = snapshot.length[axis] / static_cast<double>(snapshot.points[axis]);
      spacing[2 - axis] =
          at.size() > 1 ? std::round((at[1] - at[0]) / cell) * cell : snapshot.length[axis];
    }
  }

  std::array<Index, 3> shape{1, 1, 1};
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{1, 1, 1};  ///< has no meaning on a Chebyshev axis
};

std::string uniform_geometry(const Mesh& mesh) {
  return fmt::format(R"(        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
)",
                     fmt::join(mesh.shape, " "), fmt::join(mesh.origin, " "),
                     fmt::join(mesh.spacing, " "));
}

/// Refers to the coordinates in the file. Here alone XDMF lists the axes as x y z.
std::string rectilinear_geometry(const Mesh& mesh, Index dimensions, const Path& file) {
  std::string text = fmt::format(R"(        <Topology TopologyType="3DRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="VXVYVZ">
)",
                                 fmt::join(mesh.shape, " "));
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_stored = axis < dimensions;
    text += fmt::format(
        R"(          <DataItem Format="{}" NumberType="Float" Precision="8" Dimensions="{}">{}</DataItem>
)",
        is_stored ? "HDF" : "XML", mesh.shape[2 - axis],
        is_stored ? file.string() + ":/" + "xyz"[axis] : "0");
  }
  return text + "        </Geometry>\n";
}

bool is_plain_name(const std::string& name) {
  return std::ranges::all_of(name, [](char c) { return options::ascii::is_alnum(c) || c == '_'; });
}

/// The datasets that have a row for each particle, but for `position`. Users may have added some.
std::vector<std::string> particle_attributes(hid_t file, hsize_t count) {
  std::vector<std::string> names{"id", "group", "velocity", "fluid_velocity", "unwrapped_position"};
  for (const std::string& name : hdf5::datasets_in(file)) {
    if (std::ranges::count(kParticleDatasets, name) > 0 || !is_plain_name(name)) continue;
    const hdf5::Handle dataset = hdf5::open_dataset(file, name);
    const hdf5::Shape shape = hdf5::shape_of(dataset);
    if ((shape == hdf5::Shape{count} || shape == hdf5::Shape{count, 3}) &&
        hdf5::element_class(dataset) == H5T_FLOAT && hdf5::element_size(dataset) == 8)
      names.push_back(name);
  }
  return names;
}

// Whether a dataset can be shown on the mesh. Users may have added datasets of any name and shape.
bool belongs_on(const Mesh& mesh, Index dimensions, const StoredField& field) {
  const Index extra_axes = std::ssize(field.shape) - dimensions;
  return is_plain_name(field.name) && (extra_axes == 0 || extra_axes == 1) &&
         std::equal(mesh.shape.end() - dimensions, mesh.shape.end(), field.shape.begin()) &&
         (field.type == "float64" || field.type == "float32" ||
          (field.type == "int16" && field.packing));
}

std::string data_item(const StoredField& field, const std::string& shape, const Path& file) {
  // Integers are declared as doubles, or ParaView would unpack them in integer arithmetic.
  std::string stored = fmt::format(
      R"(<DataItem Format="HDF" NumberType="Float" Precision="{}" Dimensions="{}">{}:/{}</DataItem>)",
      field.type == "float32" ? 4 : 8, shape, file.string(), field.name);
  if (!field.packing) return stored;
  const auto [scale, offset] = *field.packing;
  // ParaView's parser crashes on a number that has an exponent but no decimal point.
  return fmt::format(
      R"xml(<DataItem ItemType="Function" Function="({:.16e} * $0) {} {:.16e}" Dimensions="{}">{}</DataItem>)xml",
      scale, offset < 0 ? '-' : '+', std::abs(offset), shape, stored);
}

}  // namespace

std::string snapshot_entry(const Path& path, const Path& link) {
  const FileContents snapshot = FieldFile(path).contents();
  if (snapshot.kind != FileContents::Kind::snapshot)
    throw std::runtime_error("it is not a snapshot");
  const Mesh mesh(snapshot);
  const Index dimensions = std::ssize(snapshot.points);
  const std::string shape = fmt::format("{}", fmt::join(mesh.shape, " "));
  std::string text = fmt::format(R"(      <Grid Name="fields" GridType="Uniform">
        <Time Value="{}"/>
)",
                                 snapshot.instant.time);
  const bool is_uniform = std::ranges::count(snapshot.bases, fft::Basis::chebyshev) == 0;
  text += is_uniform ? uniform_geometry(mesh) : rectilinear_geometry(mesh, dimensions, link);
  for (const StoredField& field : snapshot.fields) {
    if (!belongs_on(mesh, dimensions, field)) continue;
    const bool vector = std::ssize(field.shape) > dimensions;
    text += fmt::format(
        R"(        <Attribute Name="{}" AttributeType="{}" Center="Node">
          {}
        </Attribute>
)",
        field.name, vector ? "Vector" : "Scalar",
        data_item(field, vector ? fmt::format("{} {}", shape, field.shape.back()) : shape, link));
  }
  return text + "      </Grid>\n";
}

std::string particles_entry(const Path& path, const Path& link) {
  const hdf5::Handle file = hdf5::open_file(path, false);
  const hsize_t count = hdf5::shape_of(hdf5::open_dataset(file, "position")).at(0);
  const auto item = [&](const std::string& name, const hdf5::Shape& shape) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}</DataItem>)",
        fmt::join(shape, " "), link.string(), name);
  };
  std::string text = fmt::format(R"(      <Grid Name="particles" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1">
          {}
        </Topology>
        <Geometry GeometryType="XYZ">
          {}
        </Geometry>
)",
                                 hdf5::read_attribute<double>(file, "time"), count,
                                 item("id", {count}), item("position", {count, 3}));
  for (const std::string& name : particle_attributes(file, count)) {
    const hdf5::Shape shape = hdf5::shape_of(hdf5::open_dataset(file, name));
    text += fmt::format(R"(        <Attribute Name="{}" AttributeType="{}" Center="Node">
          {}
        </Attribute>
)",
                        name, shape.size() == 2 ? "Vector" : "Scalar", item(name, shape));
  }
  return text + "      </Grid>\n";
}

}  // namespace whorl::io
