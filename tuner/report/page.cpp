#include "tuner/report/page.hpp"

#include <algorithm>
#include <cmath>

#include "src/support/text.hpp"
#include "tuner/report/charts.hpp"
#include "tuner/report/style.hpp"

namespace clhone::report {
namespace {

// With more problems, all but the first start folded, and cost the browser no layout.
constexpr std::size_t kMostUnfolded = 4;

const char* label_of(const Baseline& baseline) {
  if (!baseline.is_default) return "first trial";
  return baseline.estimated ? "default, estimated" : "default";
}

double speedup_of(const Summary& summary) {
  return summary.winner && summary.baseline ? summary.baseline->seconds / summary.winner->trial.seconds.value_or(1) : 1;
}

Html stale_tag(const Winner& winner) {
  return winner.stale ? Html().add(R"(<span class="tag" title="Tuned with other kernel source">stale</span>)") : Html();
}

Html headline_figures(std::span<const Summary> summaries) {
  std::size_t trials = 0;
  std::size_t failed = 0;
  std::size_t compared = 0;
  double doublings = 0;
  for (const Summary& summary : summaries) {
    trials += summary.trials;
    failed += summary.failed;
    if (!summary.baseline || !summary.baseline->is_default) continue;
    ++compared;
    doublings += std::log2(speedup_of(summary));
  }
  Html html;
  const auto add = [&](const auto& figure, const char* label) {
    html.add("<div><b>{}</b><small>{}</small></div>", figure, label);
  };
  add(summaries.size(), summaries.size() == 1 ? "problem" : "problems");
  add(trials, trials == 1 ? "trial" : "trials");
  add(failed, "failed");
  if (compared > 0)
    add(format_ratio(std::exp2(doublings / static_cast<double>(compared))), "over the defaults (geometric mean)");
  return Html().add(R"(<div class="card figures">{}</div>)", html);
}

Html failure_table(const Summary& summary) {
  if (summary.failures.empty()) return {};
  Html rows;
  for (const FailureGroup& group : summary.failures) {
    rows.add(R"(<tr><td class="bad">{}<td class="number">{}<td class="wide"><code>{}</code><pre>{}</pre>)",
             db::name_of(group.outcome), group.count, text_of(group.config), group.message);
  }
  return Html().add(R"(<h3>Failures</h3><table class="failures"><tr><th>reason<th>trials<th>for example{}</table>)",
                    rows);
}

Html trial_charts(const Summary& summary) {
  if (summary.samples.empty()) return {};
  Html html;
  html.add(R"(<div class="charts"><div><h3>Best so far, against time spent tuning</h3>{}</div>)",
           progress_chart(summary));
  html.add("<div><h3>Trials, by time</h3>{}</div></div>", spread_chart(summary));
  html.add(R"(<p class="note"><i class="key record"></i>best so far<i class="key"></i>measured)"
           R"(<i class="key estimated"></i>dropped as too slow, time estimated)");
  if (summary.baseline) html.add(R"(<i class="key baseline"></i>{})", label_of(*summary.baseline));
  return html.add("</p>");
}

Html effect_charts(const Summary& summary) {
  if (summary.effects.empty()) return {};
  Html figures;
  for (const Effect& effect : summary.effects) {
    figures.add("<figure><figcaption><code>{}</code></figcaption>{}", effect.name, effect_chart(summary, effect));
    if (effect.left_out > 0) figures.add("<small>and {}</small>", counted(effect.left_out, "slower value"));
    figures.add("</figure>");
  }
  return Html().add(
      R"(<h3>Effect of each parameter</h3><p class="note">The dot and the number are the best time with that value, )"
      "over the best of all; the band is the middle half of its configs. The scale is logarithmic, from 1× to 8×. "
      R"(The winner's values are green.</p><div class="effects">{}</div>)",
      figures);
}

class Page {
 public:
  Page(std::span<const Summary> summaries, const SpeedFormat& speed) : all_(summaries), speed_(speed) {}

  [[nodiscard]] Html body() const {
    Html html;
    for (std::span rest = all_; !rest.empty();) {
      const db::Setting& setting = rest.front().setting;
      const auto end = std::ranges::find_if(rest, [&](const Summary& each) { return each.setting != setting; });
      const std::span summaries(rest.begin(), end);
      html.add(R"(<section><h2>{}</h2><p class="note">{}</p>{}{})", setting.device.name, particulars_of(setting),
               headline_figures(summaries), overview(summaries));
      for (const Summary& summary : summaries) html.add("{}\n", details(summary));
      html.add("</section>");
      rest = rest.subspan(summaries.size());
    }
    return html;
  }

 private:
  [[nodiscard]] std::ptrdiff_t index_of(const Summary& summary) const { return &summary - all_.data(); }

  [[nodiscard]] std::string speed_of(const Summary& summary, std::optional<double> seconds) const {
    return summary.problem ? speed_(*summary.problem, seconds.value_or(0)) : format_duration(seconds.value_or(0));
  }

  [[nodiscard]] Html overview(std::span<const Summary> summaries) const {
    double greatest = 2;
    bool lacks_default = false;
    for (const Summary& summary : summaries) greatest = std::max(greatest, speedup_of(summary));
    Html rows;
    for (const Summary& summary : summaries) {
      rows.add(R"(<tr><td><a href="#p{}">{}</a>)", index_of(summary), summary.word);
      if (!summary.winner || !summary.baseline) {
        rows.add(R"(<td colspan="4" class="bad">no config passed)");
        continue;
      }
      const double speedup = speedup_of(summary);
      lacks_default |= !summary.baseline->is_default;
      rows.add("{}<td>{}<td>{} <small>{}</small>", stale_tag(*summary.winner),
               speed_of(summary, summary.winner->trial.seconds), format_duration(summary.baseline->seconds),
               label_of(*summary.baseline));
      rows.add(R"(<td class="number">{}<td class="wide"><div class="bar" style="width:{:.1f}%"></div>)",
               format_ratio(speedup), 100 * std::max(std::log(speedup), 0.0) / std::log(greatest));
    }
    Html html;
    html.add(R"(<div class="card"><table class="overview"><tr><th>problem<th>tuned<th>baseline)"
             R"(<th colspan="2">speed-up (bars are logarithmic){}</table></div>)",
             rows);
    if (!lacks_default) return html;
    return html.add(
        R"(<p class="note">The first trial of the winning variant stands in where the default is not known: )"
        "the device is not on the machine that made this page, the operation is not built in, or today's default has "
        "no time here. "
        "That trial can be much faster or slower than the default.</p>");
  }

  [[nodiscard]] Html details(const Summary& summary) const {
    Html html;
    const bool unfolded = all_.size() <= kMostUnfolded || index_of(summary) == 0;
    html.add(R"(<details{}><summary><b>{}</b><small>{}, {} failed)", unfolded ? " open" : "", summary.word,
             counted(summary.trials, "trial"), summary.failed);
    if (summary.outdated > 0) html.add("; {} left out", counted(summary.outdated, "stale trial"));
    html.add(R"(</small></summary><dl id="p{}">)", index_of(summary));
    if (const auto& winner = summary.winner) {
      html.add("<dt>tuned<dd>{}{}<code>{}</code>", speed_of(summary, winner->trial.seconds), stale_tag(*winner),
               text_of(winner->trial.config));
    }
    if (const auto& baseline = summary.baseline) {
      html.add("<dt>{}<dd>{}<code>{}</code>", label_of(*baseline), speed_of(summary, baseline->seconds),
               text_of(baseline->config));
    }
    return html.add("</dl>{}{}{}</details>", trial_charts(summary), effect_charts(summary), failure_table(summary));
  }

  std::span<const Summary> all_;
  const SpeedFormat& speed_;
};

}  // namespace

std::string page_of(std::span<const Summary> summaries, std::string_view database_name, const SpeedFormat& speed) {
  return Html()
      .add(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>clhone: {0}</title>{1}</head>
<body><h1>Tuning report</h1><p class="note">From {0}, by clhone.{2}</p>
{3}</body></html>
)",
           database_name, style_sheet(), summaries.empty() ? " Nothing is tuned yet." : "",
           Page(summaries, speed).body())
      .str();
}

}  // namespace clhone::report
