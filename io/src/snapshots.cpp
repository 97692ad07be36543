#include "io/snapshots.hpp"

#include "snapshot_file.hpp"
#include "xdmf.hpp"

namespace whorl::io {

Box SnapshotOptions::in_file(const Box& points) const {
  Box kept;
  for (int axis = 0; axis < 3; ++axis) {
    const fft::Range part = fft::intersect(points[axis], box[axis]);
    kept[axis] = {fft::divide_up(part.begin - box[axis].begin, stride[axis]),
                  fft::divide_up(part.end - box[axis].begin, stride[axis])};
  }
  return fft::volume(kept) > 0 ? kept : Box{};
}

Snapshots::Snapshots(RunDirectory directory, const Layout& layout)
    : directory_(std::move(directory)), layout_(layout) {
  layout.communicator.on_root([&] {
    for (const Index step : directory_.snapshots().steps()) add_to_index(step);
    write_index();
  });
}

void Snapshots::write(Moment moment, std::span<const PointField> fields,
                      const SnapshotOptions& options) {
  write_snapshot(directory_.snapshots().file(moment.step), layout_, moment, fields, options);
  layout_.communicator.on_root([&] {
    add_to_index(moment.step);
    write_index();
  });
}

void Snapshots::add_to_index(Index step) try {
  const Path path = directory_.snapshots().file(step);
  entries_[step] =
      xdmf_entry(FieldFile(path).contents(), path.parent_path().filename() / path.filename());
} catch (const std::runtime_error&) {
  // A snapshot that cannot be read is no reason to stop a run; it is only left out of the index.
  entries_.erase(step);
}

void Snapshots::write_index() const {
  if (entries_.empty()) {
    remove(directory_.snapshot_index());
  } else {
    replace_file(directory_.snapshot_index(), xdmf_index(entries_));
  }
}

}  // namespace whorl::io
