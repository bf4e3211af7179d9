#include "tuner/report/charts.hpp"

#include <algorithm>
#include <cmath>

#include "src/support/text.hpp"

namespace clhone::report {
namespace {

// The plot's edges, in a chart of 520 by 230.
constexpr double kPlotLeft = 56;
constexpr double kPlotRight = 498;
constexpr double kPlotTop = 14;
constexpr double kPlotBottom = 204;

double plot_x(double place) { return std::lerp(kPlotLeft + 6, kPlotRight - 6, place); }
double plot_y(double place) { return std::lerp(kPlotBottom - 6, kPlotTop, place); }

/// Round numbers from 0 to `most`, at least `least_step` apart.
std::vector<double> linear_ticks(double most, double least_step) {
  const double rough = std::max(most / 5, least_step);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
  std::vector<double> ticks;
  for (int i = 0; i <= 5 && i * step <= most; ++i) ticks.push_back(i * step);
  return ticks;
}

/// Round times within the summary's range, or else its ends.
std::vector<double> time_ticks(const Summary& summary) {
  const double low = std::log10(summary.fastest);
  const double high = std::log10(summary.slowest);
  const int stride = 1 + static_cast<int>((high - low) / 6);
  std::vector<double> ticks;
  for (auto exponent = static_cast<int>(std::floor(low)); exponent <= high; exponent += stride) {
    for (const double leading : {1, 2, 5}) {
      const double tick = leading * std::pow(10, exponent);
      if (tick >= summary.fastest && tick <= summary.slowest && (leading == 1 || high - low < 2.4))
        ticks.push_back(tick);
    }
  }
  if (ticks.size() > 1) return ticks;
  return high > low ? std::vector{summary.fastest, summary.slowest} : std::vector{summary.fastest};
}

void add_row_line(Html& chart, double y, const std::string& label) {
  chart.add(R"(<path class="grid" d="M{} {:.1f}H{}"/><text class="end" x="{}" y="{:.1f}">{}</text>)", kPlotLeft, y,
            kPlotRight, kPlotLeft - 6, y + 4, label);
}

void add_column_tick(Html& chart, double x, const std::string& label) {
  chart.add(R"(<path class="axis" d="M{0:.1f} {1}v4"/><text class="middle" x="{0:.1f}" y="{2}">{3}</text>)", x,
            kPlotBottom, kPlotBottom + 18, label);
}

Html framed(const Html& plot, std::string_view label) {
  return Html().add(
      R"(<svg viewBox="0 0 520 230" role="img" aria-label="{}">{}<path class="axis" d="M{} {}H{}"/></svg>)", label,
      plot, kPlotLeft, kPlotBottom, kPlotRight);
}

}  // namespace

std::string format_ratio(double ratio) { return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 2 : ratio < 100 ? 1 : 0); }

Html progress_chart(const Summary& summary) {
  const auto x_of = [&](double at) { return plot_x(summary.duration > 0 ? at / summary.duration : 0); };
  const auto y_of = [&](double seconds) { return plot_y(summary.place_of(seconds)); };
  Html plot;
  for (const double tick : time_ticks(summary)) add_row_line(plot, y_of(tick), format_duration(tick));
  for (const double tick : linear_ticks(summary.duration, 1e-6)) {
    add_column_tick(plot, x_of(tick), tick > 0 ? format_duration(tick) : "0");
  }
  Html measured;
  Html estimated;
  for (const Sample& sample : summary.samples) {
    (sample.estimated ? estimated : measured).add("M{:.0f} {:.0f}h0", x_of(sample.at), y_of(sample.seconds));
  }
  plot.add(R"(<path class="dots estimated" d="{}"/><path class="dots" d="{}"/>)", estimated, measured);
  if (summary.baseline) {
    plot.add(R"(<path class="baseline" d="M{} {:.1f}H{}"/>)", kPlotLeft, y_of(summary.baseline->seconds), kPlotRight);
  }
  Html steps;
  for (const Sample& record : summary.records) {
    steps.str().empty() ? steps.add("M{:.1f} {:.1f}", x_of(record.at), y_of(record.seconds))
                        : steps.add("H{:.1f}V{:.1f}", x_of(record.at), y_of(record.seconds));
  }
  if (!summary.records.empty()) plot.add(R"(<path class="record" d="{}H{}"/>)", steps, kPlotRight);
  return framed(plot, "Best time so far, against time spent tuning");
}

Html spread_chart(const Summary& summary) {
  std::size_t fullest = 1;
  for (const Bin& bin : summary.bins) fullest = std::max(fullest, bin.measured + bin.estimated);
  const auto most = static_cast<double>(fullest);
  const auto y_of = [&](double count) { return std::lerp(kPlotBottom, kPlotTop, count / most); };
  Html plot;
  for (const double tick : linear_ticks(most, 1)) add_row_line(plot, y_of(tick), fmt::format("{:.0f}", tick));
  for (const double tick : time_ticks(summary))
    add_column_tick(plot, plot_x(summary.place_of(tick)), format_duration(tick));
  const double width = (plot_x(1) - plot_x(0)) / static_cast<double>(summary.bins.size());
  double x = plot_x(0);
  const auto add_bar = [&](const char* kind, std::size_t from, std::size_t count) {
    if (count == 0) return;
    const double top = y_of(static_cast<double>(from + count));
    plot.add(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)", kind,
             x, top, width - 2, y_of(static_cast<double>(from)) - top, counted(count, "trial"));
  };
  for (const Bin& bin : summary.bins) {
    add_bar("bin", 0, bin.measured);
    add_bar("bin estimated", bin.measured, bin.estimated);
    x += width;
  }
  if (summary.baseline) {
    plot.add(R"(<path class="baseline" d="M{:.1f} {}V{}"/>)", plot_x(summary.place_of(summary.baseline->seconds)),
             kPlotTop, kPlotBottom);
  }
  return framed(plot, "Number of trials, by time");
}

Html effect_chart(const Summary& summary, const Effect& effect) {
  constexpr int row_height = 17;
  constexpr double right = 192;
  constexpr double doublings = 3;
  std::size_t letters = 4;
  for (const auto& [value, spread] : effect.values) letters = std::max(letters, value.size());
  const double left = std::min(12 + 7.5 * static_cast<double>(letters), 140.0);
  const double best =
      std::ranges::min(effect.values, {}, [](const auto& entry) { return entry.second.best; }).second.best;
  const auto x_of = [&](double seconds) {
    return std::lerp(left, right, std::min(std::log2(seconds / best) / doublings, 1.0));
  };
  Html rows;
  int y = row_height / 2;
  for (const auto& [value, spread] : effect.values) {
    rows.add(R"(<g class="{}"><title>{}: {}, best {}, median {}</title>)", value == effect.chosen ? "chosen" : "",
             value, counted(spread.count, "config"), format_duration(spread.best), format_duration(spread.median));
    rows.add(R"(<text class="end" x="{}" y="{}">{}</text><path class="grid" d="M{} {}H{}"/>)", left - 9, y + 4, value,
             left, y, right);
    rows.add(R"(<path class="range" d="M{:.0f} {}H{:.0f}"/><circle cx="{:.0f}" cy="{}" r="3.5"/>)",
             x_of(spread.lower_quartile), y, x_of(spread.upper_quartile), x_of(spread.best), y);
    rows.add(R"(<text class="end" x="244" y="{}">{}</text></g>)", y + 4, format_ratio(spread.best / best));
    y += row_height;
  }
  return Html().add(R"(<svg viewBox="0 0 244 {}" role="img" aria-label="Times of {} by {}">{}</svg>)", y, summary.word,
                    effect.name, rows);
}

}  // namespace clhone::report
