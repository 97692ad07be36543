#include "xdmf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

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
      spacing[2 - axis] = at.size() > 1 ? at[1] - at[0] : snapshot.length[axis];
    }
  }

  std::array<Index, 3> shape{1, 1, 1};
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{1, 1, 1};
};

// Users add things of their own to these files, under any name.
bool belongs_on(const Mesh& mesh, Index dimensions, const StoredField& field) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const Index extra_axes = std::ssize(field.shape) - dimensions;
  return std::ranges::all_of(field.name, plain) && (extra_axes == 0 || extra_axes == 1) &&
         std::equal(mesh.shape.end() - dimensions, mesh.shape.end(), field.shape.begin()) &&
         (field.type == "float64" || field.type == "float32" ||
          (field.type == "int16" && field.packing));
}

std::string data_item(const StoredField& field, const std::string& shape, const Path& file) {
  // Integers are announced as doubles, or ParaView would unpack them in integer arithmetic.
  std::string stored = fmt::format(
      R"(<DataItem Format="HDF" NumberType="Float" Precision="{}" Dimensions="{}">{}:/{}</DataItem>)",
      field.type == "float32" ? 4 : 8, shape, file.string(), field.name);
  if (!field.packing) return stored;
  const auto [scale, offset] = *field.packing;
  // Its parser crashes on a number that has an exponent but no decimal point.
  return fmt::format(
      R"xml(<DataItem ItemType="Function" Function="({:.16e} * $0) {} {:.16e}" Dimensions="{}">{}</DataItem>)xml",
      scale, offset < 0 ? '-' : '+', std::abs(offset), shape, stored);
}

}  // namespace

std::string xdmf_entry(const FileContents& snapshot, const Path& file) {
  if (snapshot.kind != FileContents::Kind::snapshot) throw std::runtime_error("it is no snapshot");
  const Mesh mesh(snapshot);
  const Index dimensions = std::ssize(snapshot.points);
  const std::string shape = fmt::format("{}", fmt::join(mesh.shape, " "));
  std::string text = fmt::format(R"(      <Grid Name="fields" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
)",
                                 snapshot.moment.time, shape, fmt::join(mesh.origin, " "),
                                 fmt::join(mesh.spacing, " "));
  for (const StoredField& field : snapshot.fields) {
    if (!belongs_on(mesh, dimensions, field)) continue;
    const bool vector = std::ssize(field.shape) > dimensions;
    text += fmt::format(
        R"(        <Attribute Name="{}" AttributeType="{}" Center="Node">
          {}
        </Attribute>
)",
        field.name, vector ? "Vector" : "Scalar",
        data_item(field, vector ? fmt::format("{} {}", shape, field.shape.back()) : shape, file));
  }
  return text + "      </Grid>\n";
}

std::string xdmf_index(const std::map<Index, std::string>& entries) {
  std::string text = R"(<?xml version="1.0"?>
<Xdmf Version="3.0">
  <Domain>
    <Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">
)";
  for (const auto& [step, entry] : entries) text += entry;
  return text + "    </Grid>\n  </Domain>\n</Xdmf>\n";
}

}  // namespace whorl::io
