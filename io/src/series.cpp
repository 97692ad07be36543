#include "io/series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

namespace whorl::io {
namespace {

constexpr std::string_view kLeadingColumns = "step,time,dt,";

}  // namespace

Series::Series(Path path, std::span<const std::string> columns, Index last_step)
    : path_(std::move(path)) {
  std::ifstream file(path_, std::ios::binary);
  std::string header;
  std::uintmax_t bytes = 0;
  if (std::getline(file, header) && !file.eof()) {
    bytes = header.size() + 1;
    std::uintmax_t read = bytes;
    for (std::string row; std::getline(file, row) && !file.eof();) {
      read += row.size() + 1;
      Index step = 0;
      // A note that someone has put between the rows must not cost those after it.
      if (std::from_chars(row.data(), row.data() + row.size(), step).ec != std::errc()) continue;
      if (step > last_step) break;
      last_step_ = step;
      bytes = read;
    }
  }
  if (last_step_ < 0) header = fmt::format("{}{}", kLeadingColumns, fmt::join(columns, ","));

  std::istringstream names(
      header.substr(header.starts_with(kLeadingColumns) ? kLeadingColumns.size() : 0));
  for (std::string name; std::getline(names, name, ',');) {
    if (name.ends_with('\r')) name.pop_back();
    order_.push_back(std::ranges::find(columns, name) - columns.begin());
    if (order_.back() == columns.size()) {
      throw std::runtime_error(
          fmt::format("cannot continue {}: this run has no column '{}'; move the file away",
                      path_.string(), name));
    }
  }
  last_step_ < 0 ? replace_file(path_, header + "\n") : resize_file(path_, bytes);
}

void Series::append(Moment moment, double dt, std::span<const double> values) {
  if (moment.step <= last_step_) return;
  std::string row = fmt::format("{},{},{}", moment.step, moment.time, dt);
  for (const std::size_t place : order_) row += fmt::format(",{}", values[place]);
  append_to_file(path_, row + "\n");
  last_step_ = moment.step;
}

}  // namespace whorl::io
