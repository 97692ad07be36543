// Lets a model read the media that its deck keeps in HDF5 files.
#pragma once

#include "job.hpp"

namespace whorl::app {

/// Collective. Also adds each medium's checksum to the settings. Throws options::DeckError if a
/// file does not suit.
void open_medium_files(Job& job, const fft::Communicator& world);

/// Collective. Throws the options::DeckError that a run would, if a medium has a bad value.
void check_medium_values(const Job& job, const fft::Communicator& world);

}  // namespace whorl::app
