#pragma once

#include "tuner/report/html.hpp"

namespace clhone::report {

/// The page's <style> element.
Html style_sheet();

}  // namespace clhone::report
