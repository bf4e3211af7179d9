#pragma once

#include <string>
#include <string_view>

namespace clhone::init {

struct DraftRequest {
  std::string_view source;  ///< With its includes in place.
  std::string source_path;  ///< From the spec's folder.
  std::string kernel;       ///< Empty for the first that is not named like a reference.
};

/// A commented spec for one kernel of a source, with each guess marked. Throws Error.
std::string draft_spec(const DraftRequest& request);

}  // namespace clhone::init
