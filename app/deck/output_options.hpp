// The keys of the deck's `output` block. output_requests.hpp reads their values.
#pragma once

#include "options/src/option.hpp"

namespace whorl::app {

options::OptionTable output_options();

// The rest is for the files that describe one kind of output. These are sentences of their help.
extern const std::string kFirstAndLast;
extern const std::string kEveryStep;
extern const std::string kFieldChoices;

/// The block of one kind of output, and the keys of its schedule. `item` names what is written each
/// time, as in "a snapshot".
options::OptionTable output_block(const std::string& name, bool on, const std::string& item,
                                  const std::string& help);
options::Option fields_option(const std::string& name, const std::string& what);

}  // namespace whorl::app
