#include "xdmf.hpp"

#include <fmt/format.h>

namespace whorl::io {
namespace {

// XDMF lists axes as z y x. Every grid is given three, because ParaView would put a 2D mesh in the
// y-z plane.
std::string mesh(const Layout& layout, const std::string& shape) {
  return fmt::format(R"(        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">0 0 0</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{} {} {}</DataItem>
        </Geometry>
)",
                     shape, layout.coordinate(2, 1), layout.coordinate(1, 1),
                     layout.coordinate(0, 1));
}

std::string attribute(const SnapshotEntry::Field& field, const std::string& shape,
                      const Path& file) {
  const bool vector = field.components > 1;
  return fmt::format(R"(        <Attribute Name="{0}" AttributeType="{1}" Center="Node">
          <DataItem Format="HDF" NumberType="Float" Precision="{2}" Dimensions="{3}">{4}:/{0}</DataItem>
        </Attribute>
)",
                     field.name, vector ? "Vector" : "Scalar", field.bytes,
                     vector ? fmt::format("{} {}", shape, field.components) : shape, file.string());
}

}  // namespace

std::string make_xdmf(const Layout& layout, const StepFolder& folder,
                      const std::map<Index, SnapshotEntry>& entries) {
  const fft::Grid& grid = layout.grid;
  const std::string shape = fmt::format("{} {} {}", grid.points(2), grid.points(1), grid.points(0));
  std::string text = R"(<?xml version="1.0"?>
<Xdmf Version="3.0">
  <Domain>
    <Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">
)";
  for (const auto& [step, entry] : entries) {
    const Path file = folder.path.filename() / folder.file(step).filename();
    text += fmt::format(
        "      <Grid Name=\"fields\" GridType=\"Uniform\">\n        <Time Value=\"{}\"/>\n",
        entry.moment.time);
    text += mesh(layout, shape);
    for (const SnapshotEntry::Field& field : entry.fields) text += attribute(field, shape, file);
    text += "      </Grid>\n";
  }
  return text + "    </Grid>\n  </Domain>\n</Xdmf>\n";
}

}  // namespace whorl::io
