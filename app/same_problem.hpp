// Whether an earlier deck describes the problem that a job is to go on with.
#pragma once

#include <set>
#include <string>

#include "console.hpp"
#include "job.hpp"

namespace whorl::app {

class SameProblem {
 public:
  SameProblem(const Job& job, const fft::Communicator& world, const Console& console)
      : job_(job), world_(world), console_(console) {}

  /// Collective. Reads a resolved deck, which was found in `source`. Throws options::DeckError,
  /// with the keys, if its grid, physics, initial state, start or seed are not the job's.
  options::Settings require(const std::string& deck_text, const io::Path& source);

 private:
  bool is_our_initial_file(const io::Path& earlier);

  const Job& job_;
  fft::Communicator world_;
  Console console_;
  std::set<io::Path> other_names_;  ///< of the initial file, as far as they have come up
};

}  // namespace whorl::app
