// statistics.csv. Nothing here is collective.
#pragma once

#include <span>
#include <string>

#include "io/fields.hpp"
#include "io/files.hpp"

namespace whorl::io {

/// Leaves the file with its header and the whole rows up to `last_step`, creating it if need be.
void open_series(const Path& path, std::span<const std::string> columns, Index last_step);

/// Appends step, time, dt and `values`, all with round-trip digits.
void append_row(const Path& path, Moment moment, double dt, std::span<const double> values);

}  // namespace whorl::io
