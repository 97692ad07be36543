// Defines the commands and their flags, and calls the one that the user has chosen.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/common/console.hpp"
#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/gpu/runtime/device.hpp"
#include "fftcore/src/kernels/native_lengths.hpp"
#include "fftcore/src/simd/simd.hpp"
#include "io/src/catalyst/catalyst.hpp"
#include "io/src/hdf5/libraries.hpp"
#include "options/src/deck_error.hpp"

namespace whorl::app {
namespace {

std::string version_text() {
  std::vector<std::string_view> sets;
  for (const fft::InstructionSet set : fft::supported_instruction_sets()) sets.push_back(name(set));
  std::vector<std::string> adaptors = io::catalyst_adaptors();
  if (adaptors.empty()) adaptors.emplace_back("none");
  const std::string cufft = fft::gpu::built_with();
  return fmt::format("whorl {}\ntransforms: native ({}){}{}\nlibraries: {}, HDF5 {}\nin situ: {}",
                     WHORL_VERSION, fmt::join(sets, ", "), fft::has_fftw() ? ", FFTW3" : "",
                     cufft.empty() ? "" : ", " + cufft, io::mpi_version(), io::hdf5_version(),
                     fmt::join(adaptors, ", "));
}

constexpr const char* kComputeHelp =
    "Set a key of the compute block, as in --set compute.layout=pencil";

void add_overrides(CLI::App& command, std::vector<std::string>& overrides,
                   const std::string& help) {
  command.add_option("--set", overrides, help)->type_name("KEY=VALUE")->allow_extra_args(false);
}

void add_deck_arguments(CLI::App& command, DeckArguments& deck) {
  command.add_option("DECK", deck.path, "The YAML input file")->required()->type_name("");
  add_overrides(command, deck.overrides,
                "Override a key of the deck, as in --set grid.points=[64,64,64]");
}

void add_directory_arguments(CLI::App& command, DirectoryArguments& directory,
                             const std::string& overwrite_help) {
  command
      .add_option("--output", directory.path,
                  "The output directory, in place of the deck's output.directory")
      ->type_name("DIR");
  command.add_flag("--overwrite", directory.overwrite, overwrite_help);
}

void add_sweep(CLI::App& app, ExitCode& code, const Stopwatch& since_start,
               const fft::Communicator& world) {
  const auto arguments = std::make_shared<SweepArguments>();
  CLI::App& command = *app.add_subcommand(
      "sweep", "Run a deck for every combination of some values, or continue such a sweep");
  SweepRequest& request = arguments->request;
  add_deck_arguments(command, request.deck);
  command
      .add_option("--vary", request.lists,
                  "A key and its values, as in --vary 'physics.viscosity=[0.01,0.02]'")
      ->required()
      ->type_name("KEY=[A,B,...]")
      ->allow_extra_args(false);
  add_directory_arguments(command, request.directory,
                          "Remove the files that whorl wrote for the sweep's runs, and start over");
  command
      .add_option("--ranks-per-run", request.ranks_per_run,
                  "Under mpirun or srun, the ranks that work on each run (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 22).description(""));
  command.add_flag("--quiet", arguments->quiet, "Print nothing but warnings and errors");
  command.callback([&, arguments] { code = sweep(*arguments, since_start, world); });
}

/// Explains the first argument that was not understood. CLI11 would only list them, in reverse.
std::string describe_leftover(const CLI::App& app) {
  const CLI::App* command = &app;
  while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  const std::string word = app.remaining(true).front();
  std::vector<std::string> flags;
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  if (!word.starts_with('-')) return fmt::format("unexpected argument '{}'", word);
  if (std::ranges::count(flags, word) > 0)
    return fmt::format("'{}' must come after '{}'", word, command->get_name());
  return fmt::format("unknown option '{}'; {}", word, options::suggest(word, flags));
}

void check_command_name(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  const bool is_deck = word.ends_with(".yaml") || word.ends_with(".yml");
  throw options::DeckError("whorl",
                           fmt::format("unknown command '{}'; {}", word,
                                       is_deck ? fmt::format("did you mean 'whorl run {}'?", word)
                                               : options::suggest(word, names)));
}

CLI::App& add_example_command(CLI::App& app, ExampleArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("example", "List the example decks, or write one to NAME.yaml");
  CLI::Option* name =
      command.add_option("NAME", arguments.name, "The deck or batch script")->type_name("");
  CLI::Option* output =
      command.add_option("--output", arguments.directory, "Write into this directory")
          ->type_name("DIR")
          ->needs(name);
  CLI::Option* overwrite =
      command.add_flag("--overwrite", arguments.overwrite, "Replace files that differ")
          ->needs(name);
  command.add_flag("--print", arguments.print, "Print the example, and write nothing")
      ->needs(name)
      ->excludes(output, overwrite);
  return command;
}

CLI::App& add_bench_command(CLI::App& app, BenchArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("bench", "Time a part of Whorl")
           ->require_subcommand(1)
           ->add_subcommand("fft", "Time a real transform with all modes kept, forward and back");
  command.add_option("--points", arguments.points, "The numbers of points along x, y and z")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NX,NY,NZ")
      ->check(CLI::Range(fft::Index{1}, fft::Grid::kLongestAxis).description(""));
  add_overrides(command, arguments.overrides, kComputeHelp);
  command.add_flag("--ordered", arguments.ordered,
                   "Transpose the modes back to the layout of the points");
  command.add_flag("--json", arguments.json, "Print JSON");
  return command;
}

/// Runs the callback of the command that the arguments name.
void parse_and_run(CLI::App& app, int argc, char** argv, const fft::Communicator& world) {
  if (argc > 1) check_command_name(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (world.is_root()) app.exit(request);
  } catch (const CLI::ExtrasError&) {
    throw options::DeckError("whorl", describe_leftover(app));
  } catch (const CLI::ParseError& error) {
    throw options::DeckError("whorl", fmt::format("{}; see 'whorl --help'", error.what()));
  }
}

}  // namespace

ExitCode dispatch(int argc, char** argv, const Stopwatch& since_start,
                  const fft::Communicator& world) {
  CLI::App app("Whorl: pseudo-spectral diffusion and turbulence.", "whorl");
  app.set_version_flag("--version", version_text,
                       "Print the version, and the back ends and libraries of this build");
  app.footer(
      "Any command also runs under mpirun or srun, on any number of ranks.\n"
      "Exit codes: 0 finished, 1 system failure (memory, disk, GPU), 2 bad deck or arguments,\n"
      "3 diverged, 75 stopped early with a checkpoint (the same command continues).");
  app.require_subcommand(1);

  ExitCode code = kFinished;
  RunArguments run_arguments;
  CLI::App& run_command =
      *app.add_subcommand("run", "Run a deck, or continue it from its newest checkpoint");
  add_deck_arguments(run_command, run_arguments.deck);
  add_directory_arguments(
      run_command, run_arguments.directory,
      "Remove the files that whorl wrote in the output directory, and start over");
  run_command.add_flag("--quiet", run_arguments.quiet, "Print nothing but warnings and errors");
  run_command.callback([&] { code = run(run_arguments, since_start, world); });
  add_sweep(app, code, since_start, world);

  CheckArguments check_arguments;
  CLI::App& check_command = *app.add_subcommand(
      "check", "Validate a deck, and estimate its memory, steps and disk space");
  add_deck_arguments(check_command, check_arguments.deck);
  add_directory_arguments(check_command, check_arguments.directory,
                          "Check the deck as for 'run --overwrite'; nothing is removed");
  check_command
      .add_option("--ranks", check_arguments.ranks, "Make the estimates for this many ranks")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 22).description(""));
  check_command.add_flag("--json", check_arguments.json, "Print JSON");
  check_command.callback([&] { check(check_arguments, world); });

  ExampleArguments example_arguments;
  add_example_command(app, example_arguments).callback([&] { example(example_arguments, world); });

  std::string key;
  CLI::App& options_command = *app.add_subcommand("options", "Describe the keys of a deck");
  options_command.add_option("KEY", key, "Describe only this key, or the keys of this block")
      ->type_name("");
  bool as_schema = false;
  options_command.add_flag("--json-schema", as_schema,
                           "Print a JSON Schema, from which editors can complete a deck");
  options_command.callback([&] { list_options(key, as_schema, world); });

  InspectArguments inspect_arguments;
  CLI::App& inspect_command = *app.add_subcommand(
      "inspect", "Describe an output file or a whole run, and verify its checksums");
  inspect_command.add_option("PATH", inspect_arguments.path, "An HDF5 file or an output directory")
      ->required()
      ->type_name("");
  inspect_command.add_flag("--json", inspect_arguments.json, "Print JSON");
  inspect_command.callback([&] { inspect(inspect_arguments, world); });

  VerifyArguments verify_arguments;
  CLI::App& verify_command = *app.add_subcommand(
      "verify", "Test this build against exact solutions, and test parallel file output");
  add_overrides(verify_command, verify_arguments.overrides, kComputeHelp);
  verify_command
      .add_option("--output", verify_arguments.directory,
                  "The directory for the test file (default: the current one)")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
  verify_command.callback([&] { verify(verify_arguments, world); });

  BenchArguments bench_arguments;
  add_bench_command(app, bench_arguments).callback([&] { bench_fft(bench_arguments, world); });

  parse_and_run(app, argc, argv, world);
  return code;
}

}  // namespace whorl::app
