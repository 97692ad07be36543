#include "app/deck/output_options.hpp"

#include <fmt/format.h>

#include "app/deck/sampled_output.hpp"

namespace whorl::app {
namespace {

using options::ListSize;
using options::OptionTable;
using options::Type;

constexpr options::Bounds kAtLeastOne{.lowest = 1};
constexpr ListSize kOneOrMore{1, ListSize::kUnlimited, true};

}  // namespace

const std::string kFirstAndLast =
    " This output is written at the first and the last step, and whenever every, every_steps or "
    "at_steps says so.";
const std::string kEveryStep =
    " A row is written at every step, unless every, every_steps or at_steps is given.";
const std::string kFieldChoices =
    "Any evolved field can be named, and so can those that the model derives: in a flow, "
    "vorticity, vorticity_magnitude, pressure, dissipation, q_criterion and, with a magnetic "
    "field, current. So can any scalar or vector under define. A complex field A stands for A_real "
    "and A_imag.";

OptionTable output_block(const std::string& name, bool on, const std::string& item,
                         const std::string& help) {
  const std::string key = "output." + name;
  return {
      {.key = key, .type = Type::block, .default_value = on ? "true" : "false", .help = help},
      {.key = key + ".every",
       .bounds = options::kPositive,
       .help = fmt::format("Write {} at each multiple of this interval of simulated time. Steps "
                           "are shortened to land on those times; with a fixed time.dt, the first "
                           "step at or after each one is written.",
                           item)},
      {.key = key + ".every_steps",
       .type = Type::integer,
       .bounds = kAtLeastOne,
       .help = fmt::format("Write {} whenever the step number is a multiple of this.", item)},
      {.key = key + ".at_steps",
       .type = Type::integer,
       .list = kOneOrMore,
       .bounds = options::kNotNegative,
       .help = fmt::format("Write {} at each of these step numbers.", item)},
  };
}

options::Option fields_option(const std::string& name, const std::string& what) {
  return {.key = "output." + name + ".fields",
          .type = Type::text,
          .list = kOneOrMore,
          .help = fmt::format("{}; by default, all evolved fields. {}", what, kFieldChoices)};
}

namespace {

options::Option when_option(const std::string& name, const std::string& item) {
  return {.key = "output." + name + ".when",
          .type = Type::text,
          .help = fmt::format(
              "A condition on the columns of statistics.csv, such as \"peak_vorticity > 50\". "
              "Whorl also writes {} at each step whose row of statistics meets it.",
              item)};
}

OptionTable statistics_options() {
  OptionTable table = output_block(
      "statistics", true, "a row of statistics.csv",
      "Writes volume averages, such as the energy and the dissipation, to statistics.csv." +
          kEveryStep);
  table.push_back(
      {.key = "output.statistics.extra",
       .type = Type::text,
       .list = kOneOrMore,
       .help = "Further columns for statistics.csv, which are off by default because they take "
               "extra FFTs. A flow has skewness and flatness (of du/dx, dv/dy and dw/dz together) "
               "and peak_vorticity (the largest |curl u|). The Burgers and Kuramoto-Sivashinsky "
               "models have steepest_slope (the most negative du/dx)."});
  table.push_back({.key = "output.statistics.columns",
                   .type = Type::block,
                   .help = "Columns of your own for statistics.csv, with one key for each."});
  table.push_back(
      {.key = "output.statistics.columns.*",
       .type = Type::formula,
       .help = "The value of the column of this name: a real number that is built from mean(...), "
               "highest(...) and lowest(...) of any expression in the fields, from t, and from "
               "other columns. The mean of a linear or quadratic expression takes no FFT.",
       .variables = "*"});
  return table;
}

OptionTable analysis_options() {
  const std::vector<std::string> axes{"x", "y", "z"};
  OptionTable table = output_block("spectra", false, "the spectra",
                                   "Writes the spectrum of each field in shells of |k|, with its "
                                   "transfer and flux, to HDF5 files in spectra/." +
                                       kFirstAndLast);
  table.push_back(
      {.key = "output.spectra.axis",
       .type = Type::word,
       .words = axes,
       .help =
           "For anisotropic flows: also write each spectrum as a function of the wavenumber "
           "parallel to this axis, and of that perpendicular to it. It needs a 2D or 3D grid."});
  table.push_back({.key = "output.spectra.fields",
                   .type = Type::text,
                   .list = kOneOrMore,
                   .help =
                       "Further fields for spectra/, each of which gets the spectrum of its "
                       "variance, NAME_variance. Any evolved or derived field can be named, and "
                       "any scalar or vector under define. The components of a vector, and the "
                       "parts of a complex field, are summed."});
  table.push_back({.key = "output.spectra.heights",
                   .list = {1, 256, true},
                   .help = "With a chebyshev axis, the spectra are in the wavenumbers along the "
                           "walls, and are means across them. This key adds the spectra in the "
                           "planes at these coordinates of that axis."});
  append(table, output_block("pdfs", false, "the probability densities",
                             "Writes probability density functions of the velocity, its gradients, "
                             "the dissipation and the scalars to HDF5 files in pdfs/." +
                                 kFirstAndLast));
  table.push_back({.key = "output.pdfs.bins",
                   .type = Type::integer,
                   .bounds = {2, 65536},
                   .default_value = "128",
                   .help = "The number of bins of each probability density. They span the "
                           "quantity's values at that step, from the lowest to the highest."});
  table.push_back(
      {.key = "output.pdfs.fields",
       .type = Type::text,
       .list = kOneOrMore,
       .help = "Further fields for pdfs/. Each component of a vector gets a probability "
               "density of its own. " +
               kFieldChoices});
  table.push_back({.key = "output.pdfs.joint",
                   .type = Type::formula,
                   .list = {1, ListSize::kUnlimited},
                   .help =
                       "Pairs of names, as in [[R, Q]], whose joint probability densities are "
                       "written to pdfs/. Each is a real scalar field or define, or a component "
                       "such as velocity_x. output.pdfs.bins may then be at most 512.",
                   .variables = "*"});
  append(table, output_block("structure_functions", false, "the structure functions",
                             "Writes the moments of orders 1 to 6 of each field's increments f(x + "
                             "r) - f(x) to HDF5 files in structure_functions/." +
                                 kFirstAndLast));
  table.push_back(
      {.key = "output.structure_functions.axes",
       .type = Type::word,
       .list = {1, 3, true},
       .words = axes,
       .help =
           "The axis, or a list of axes, along which the structure functions take "
           "their separations r. They must be periodic. By default, all such axes of the grid."});
  return table;
}

OptionTable snapshot_options() {
  OptionTable table =
      output_block("snapshots", false, "a snapshot",
                   "Writes fields at the grid points to HDF5 files in snapshots/, and an index, "
                   "snapshots.xdmf, that ParaView and VisIt can open." +
                       kFirstAndLast);
  append(table,
         {fields_option("snapshots", "The fields that each snapshot holds"),
          when_option("snapshots", "a snapshot"),
          {.key = "output.snapshots.precision",
           .type = Type::word,
           .words = {"auto", "double", "single", "fixed16"},
           .default_value = "auto",
           .help =
               "The number format of snapshots. double and single are 64-bit and 32-bit floats, "
               "and auto follows compute.precision. fixed16 is 16-bit integers that span each "
               "field's range; the dataset's attributes give their scale, offset and error bound."},
          {.key = "output.snapshots.deflate",
           .type = Type::integer,
           .bounds = {0, 9},
           .words = {"true", "false"},
           .default_value = "false",
           .help = "The level of lossless (gzip) compression of snapshots, from 1, the fastest, to "
                   "9, the smallest. true is level 1, and false or 0 is no compression."},
          {.key = "output.snapshots.stride",
           .type = Type::integer,
           .list = {1, 3, true},
           .bounds = kAtLeastOne,
           .default_value = "1",
           .help = "Snapshots keep only every n-th grid point. Give one n for all axes, or a list "
                   "with one for each axis."},
          {.key = "output.snapshots.box",
           .type = Type::block,
           .help = "Limits snapshots to a part of the domain, as in {x: [0, 1], z: [2, 3]}. An "
                   "axis that is not named is kept whole."}});
  for (const std::string axis : {"x", "y", "z"}) {
    table.push_back(
        {.key = "output.snapshots.box." + axis,
         .list = {2, 2},
         .help = fmt::format("[low, high]: snapshots keep only the grid points with low <= {0} <= "
                             "high. By default they keep all of the {0} axis. On a chebyshev axis, "
                             "two equal ends select the nearest plane.",
                             axis)});
  }
  return table;
}

OptionTable catalyst_options() {
  const std::string item = "the fields to Catalyst";
  OptionTable table = output_block(
      "catalyst", false, item,
      "Passes fields to ParaView Catalyst in memory, to visualise them while the run goes on. It "
      "needs scripts or live, and puts what the scripts save in catalyst/." +
          kFirstAndLast);
  append(table,
         {when_option("catalyst", item),
          {.key = "output.catalyst.scripts",
           .type = Type::text,
           .list = kOneOrMore,
           .help = "The Catalyst Python scripts to run, as paths relative to the deck. A script "
                   "finds the fields in the channel named 'grid'."},
          fields_option("catalyst", "The fields that are passed to Catalyst"),
          {.key = "output.catalyst.live",
           .type = Type::text,
           .help = "The host:port, such as localhost:22222, at which a ParaView session is waiting "
                   "for a Catalyst Live connection. By default Whorl makes no connection."},
          {.key = "output.catalyst.adaptor",
           .type = Type::word,
           .words = {"auto", "catalyst2", "catalyst1"},
           .default_value = "auto",
           .help = "The plugin that connects Whorl to ParaView. catalyst2 uses the libcatalyst "
                   "library, and catalyst1 ParaView's earlier Catalyst API. auto is catalyst2 if "
                   "that was built, and otherwise catalyst1."}});
  return table;
}

OptionTable checkpoint_options() {
  OptionTable table =
      output_block("checkpoints", true, "a checkpoint",
                   "Writes the exact state of the run to checkpoints/, so that the same command "
                   "can continue it. A checkpoint is written at the last step, and whenever "
                   "every_wall, every, every_steps or at_steps says so.");
  table.push_back(
      {.key = "output.checkpoints.every_wall",
       .type = Type::duration,
       .default_value = "30m",
       .help =
           "Write a checkpoint whenever this much wall-clock time has passed since the last one."});
  table.push_back({.key = "output.checkpoints.keep",
                   .type = Type::integer,
                   .bounds = kAtLeastOne,
                   .default_value = "2",
                   .help = "The number of checkpoints to keep. The oldest is deleted once a new "
                           "one has been written and verified."});
  return table;
}

}  // namespace

OptionTable output_options() {
  OptionTable table{
      {.key = "output.directory",
       .type = Type::text,
       .help = "The directory for all of the run's files, relative to the working directory. For a "
               "deck NAME.yaml the default is output/NAME. The flag --output overrides this key."}};
  append(table, statistics_options());
  append(table, analysis_options());
  append(table, profile_options());
  append(table, probe_options());
  append(table, particle_output_options());
  append(table, snapshot_options());
  append(table, image_options());
  append(table, catalyst_options());
  append(table, checkpoint_options());
  return table;
}

}  // namespace whorl::app
