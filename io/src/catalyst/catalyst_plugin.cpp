#include "io/src/catalyst/catalyst_plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "io/src/catalyst/catalyst.hpp"
#include "io/src/hdf5/libraries.hpp"

namespace whorl::io {
namespace {

Path plugin_folder() {
  const char* named = std::getenv("WHORL_PLUGINS");
  if (named != nullptr && *named != 0) return absolute(Path(named));
  std::error_code ignored;
  return read_symlink(Path("/proc/self/exe"), ignored).parent_path().parent_path() / "lib/whorl";
}

Path file_of(const std::string& name) { return plugin_folder() / (name + ".so"); }

/// Saves the signal handlers and the working directory, and restores them when it is destroyed.
class ProcessState {
 public:
  ProcessState() : folder_(std::filesystem::current_path(ignored_)) {
    for (int signal = 1; signal < kSignals; ++signal)
      sigaction(signal, nullptr, &handlers_[signal]);
  }
  ProcessState(const ProcessState&) = delete;
  ProcessState& operator=(const ProcessState&) = delete;
  ~ProcessState() {
    for (int signal = 1; signal < kSignals; ++signal)
      sigaction(signal, &handlers_[signal], nullptr);
    current_path(folder_, ignored_);
  }

 private:
  static constexpr int kSignals = 32;

  std::error_code ignored_;
  Path folder_;
  std::array<struct sigaction, kSignals> handlers_{};
};

std::optional<int> settled_exit_code;

// The signal that stops a job also ends its X server. Xlib does not let a program continue after
// that, and its own call of exit() would crash in ParaView's destructors.
int leave_without_display(void* /*display*/) {
  std::fputs(
      settled_exit_code
          ? "whorl: warning: the X display went away before ParaView had closed; the run is saved\n"
          : "whorl: the X display went away; the same command continues from the last checkpoint\n",
      stderr);
  std::_Exit(settled_exit_code.value_or(EXIT_FAILURE));
}

void watch_the_display() {
  using Handler = decltype(&leave_without_display);
  if (void* xlib = dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD))
    reinterpret_cast<Handler (*)(Handler)>(dlsym(xlib, "XSetIOErrorHandler"))(
        leave_without_display);
}

}  // namespace

std::vector<std::string> catalyst_adaptors() {
  if (!has_mpi()) return {};
  std::vector<std::string> names{"catalyst2", "catalyst1"};
  std::error_code ignored;
  std::erase_if(names, [&](const std::string& name) { return !exists(file_of(name), ignored); });
  return names;
}

Path find_catalyst_adaptor(const std::string& name) {
  if (!has_mpi()) {
    throw std::runtime_error(
        "this build has no MPI, which Catalyst needs; build Whorl from source where MPI and "
        "ParaView are installed, or set output.catalyst=false");
  }
  for (const std::string& found : catalyst_adaptors()) {
    if (name == "auto" || name == found) return file_of(found);
  }
  throw std::runtime_error(
      fmt::format("there is no {} plugin in {}; build Whorl where {} is installed, or set "
                  "output.catalyst=false",
                  name == "auto" ? "Catalyst" : name, plugin_folder().string(),
                  name == "auto"        ? "ParaView or libcatalyst"
                  : name == "catalyst2" ? "libcatalyst"
                                        : "ParaView, with its headers,"));
}

const WhorlAdaptor& load_adaptor(const Path& file) {
  // Global, because Python's extension modules expect to find libpython's symbols there.
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library != nullptr ? dlsym(library, "whorl_adaptor_3") : nullptr;
  if (entry == nullptr)
    throw std::runtime_error(fmt::format("cannot load {}: {}", file.string(), dlerror()));
  return *reinterpret_cast<decltype(&whorl_adaptor_3)>(entry)();
}

void set_exit_code_for_display_loss(int code) { settled_exit_code = code; }

void call_adaptor(const std::function<const char*()>& call) {
  const ProcessState restored_on_return;
  watch_the_display();
  const char* problem = nullptr;
  try {
    problem = call();
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format(
        "ParaView failed, as it does on a malformed file name in a script ({})", error.what()));
  }
  if (problem != nullptr) throw std::runtime_error(problem);
}

}  // namespace whorl::io
