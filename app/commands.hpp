// The program's commands. All are collective, print on the root only, and report failure by
// throwing the same exception on every rank.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fftcore/communicator.hpp"

namespace whorl::app {

struct DeckArguments {
  std::string path;
  std::vector<std::string> overrides;
};

struct RunArguments {
  DeckArguments deck;
  std::optional<std::string> output;
  bool overwrite = false;
  bool quiet = false;
};

struct CheckArguments {
  DeckArguments deck;
  std::optional<int> ranks;
  bool json = false;
};

struct BenchArguments {
  std::vector<fft::Index> points;
  std::vector<std::string> overrides;
  bool ordered = false;
  bool json = false;
};

void run(const RunArguments& arguments, const fft::Communicator& world);
void check(const CheckArguments& arguments, const fft::Communicator& world);
void bench_fft(const BenchArguments& arguments, const fft::Communicator& world);
/// Describes `key` and all below it; every key if it is empty.
void list_options(const std::string& key, const fft::Communicator& world);

/// Parses the command line and carries it out.
void dispatch(int argc, char** argv, const fft::Communicator& world);

}  // namespace whorl::app
