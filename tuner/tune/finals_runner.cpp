#include "tuner/tune/finals_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/log.hpp"
#include "src/support/numbers.hpp"

namespace clhone {

namespace {

bool may_be_the_machine(db::Outcome outcome) {
  using enum db::Outcome;
  return outcome == build_failed || outcome == build_timeout || outcome == launch_failed || outcome == timeout;
}

}  // namespace

bool FinalsRunner::play_round(double deadline) {
  std::vector<db::ConfigKey> order = finals_.entrants();
  std::rotate(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(finals_.rounds() % order.size()), order.end());
  for (const db::ConfigKey& config : order) {
    pool_.submit(ledger_.job_for(config, finals_.rounds() == 0 ? Job::Purpose::confirm : Job::Purpose::retime));
  }
  Finals::Round round;
  while (pool_.in_flight() > 0) {
    if (now() > deadline || host::interrupted() != began_interrupted_) {
      pool_.abandon();
      return false;
    }
    const auto done = pool_.wait();
    tick_();
    if (!done) continue;
    if (done->result.outcome == db::Outcome::ok) {
      round.emplace(done->job.config, *done->result.seconds);
    } else if (may_be_the_machine(done->result.outcome) &&
               std::ranges::count(ledger_.standings().finalists(), done->job.config) != 0) {
      // An earlier winner is not put out for good by a busy machine. It stands, as nothing can be compared with it.
      log::warning(fmt::format("the earlier winner stands, as it could not be timed again: {}", done->result.message));
      pool_.abandon();
      return false;
    } else {
      finals_.disqualify(done->job.config);
      ledger_.store({{done->job.config, done->result}});
    }
  }
  finals_.add(std::move(round));
  return true;
}

void FinalsRunner::store_verdict() {
  // Lookups take the finalist with the lowest latest time. So the winner is stored as one, and so are earlier
  // winners, whose old times must stop counting; a rival that led by chance is not.
  const db::ConfigKey winner = finals_.winner();
  const std::vector<db::ConfigKey> earlier = ledger_.standings().finalists();
  std::vector<Ledger::Entry> entries;
  for (const db::ConfigKey& config : finals_.entrants()) {
    entries.push_back({.config = config,
                       .result = {db::Outcome::ok, finals_.seconds_of(config), {}},
                       .finalist = config == winner || std::ranges::count(earlier, config) != 0});
  }
  ledger_.store(entries);
}

bool FinalsRunner::run(double deadline) {
  // A round that has begun may run a little late, as abandoning it would cost the workers.
  constexpr double grace_seconds = 1;
  double last_round = 0;
  while (!finals_.is_settled() && (finals_.rounds() == 0 || now() + last_round < deadline)) {
    const double start = now();
    if (!play_round(deadline + grace_seconds)) break;
    // The first round's builds and checks are not repeated.
    last_round = finals_.rounds() == 1 ? 0 : now() - start;
  }
  if (finals_.entrants().empty()) return false;
  if (finals_.rounds() > 0) store_verdict();
  return true;
}

}  // namespace clhone
