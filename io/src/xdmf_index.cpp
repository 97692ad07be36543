#include "io/xdmf_index.hpp"

namespace whorl::io {

XdmfIndex::XdmfIndex(Path path, StepFolder folder, Describe describe,
                     const fft::Communicator& communicator)
    : path_(std::move(path)),
      folder_(std::move(folder)),
      describe_(describe),
      communicator_(communicator) {
  communicator_.on_root([&] {
    for (const Index step : folder_.steps()) enter(step);
    write();
  });
}

void XdmfIndex::add(Index step) {
  communicator_.on_root([&] {
    enter(step);
    write();
  });
}

void XdmfIndex::enter(Index step) try {
  entries_[step] = describe_(file(step), folder_.path.filename() / file(step).filename());
} catch (const std::exception&) {
  // A file that cannot be read is no reason to stop a run; it is only left out of the index.
  entries_.erase(step);
}

void XdmfIndex::write() const {
  if (entries_.empty()) {
    remove(path_);
    return;
  }
  std::string text = R"(<?xml version="1.0"?>
<Xdmf Version="3.0">
  <Domain>
    <Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">
)";
  for (const auto& [step, entry] : entries_) text += entry;
  replace_file(path_, text + "    </Grid>\n  </Domain>\n</Xdmf>\n");
}

}  // namespace whorl::io
