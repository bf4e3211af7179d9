#pragma once

#include "tuner/report/html.hpp"
#include "tuner/report/summary.hpp"

// Inline SVG, which the page's style sheet colours. Each needs a summary with samples.
namespace clhone::report {

Html progress_chart(const Summary& summary);
Html spread_chart(const Summary& summary);
Html effect_chart(const Summary& summary, const Effect& effect);

/// "1.25×", "12.5×", "1250×".
std::string format_ratio(double ratio);

}  // namespace clhone::report
