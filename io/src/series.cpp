#include "io/series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>

namespace whorl::io {
namespace {

// The bytes up to the end of the last whole row that is not beyond `last_step`.
std::uintmax_t bytes_to_keep(const Path& path, Index last_step) {
  std::ifstream file(path, std::ios::binary);
  std::uintmax_t bytes = 0;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    Index step = 0;
    const bool is_row =
        std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc();
    if (bytes > 0 && (!is_row || step > last_step)) break;
    bytes += line.size() + 1;
  }
  return bytes;
}

}  // namespace

void open_series(const Path& path, std::span<const std::string> columns, Index last_step) {
  if (const std::uintmax_t bytes = bytes_to_keep(path, last_step); bytes > 0) {
    resize_file(path, bytes);
  } else {
    replace_file(path, fmt::format("step,time,dt,{}\n", fmt::join(columns, ",")));
  }
}

void append_row(const Path& path, Moment moment, double dt, std::span<const double> values) {
  append_to_file(
      path, fmt::format("{},{},{},{}\n", moment.step, moment.time, dt, fmt::join(values, ",")));
}

}  // namespace whorl::io
