#include "reconciler/autoscaler/evidence.h"

namespace rollscale {
namespace {

// Evidence that several replies are still to fill in. It starts with one part outstanding: the asking itself.
struct Gathering {
  Evidence evidence;
  OnEvidence done;
  std::size_t outstanding = 1;

  void arrive() {
    if (--outstanding == 0) done(std::move(evidence));
  }
};

std::shared_ptr<Gathering> beginGathering(const AutoscalerRecord& autoscaler, Evidence evidence,
                                          OnEvidence done) {
  evidence.answers.resize(autoscaler.pools.size(),
                          std::vector<AnswerPointer>(autoscaler.policy.metrics.size()));
  evidence.problems.assign(autoscaler.pools.size(), {});
  return std::make_shared<Gathering>(Gathering{.evidence = std::move(evidence), .done = std::move(done)});
}

void gatherMetrics(const std::vector<Target>& targets, const AutoscalerRecord& autoscaler, OnEvidence done) {
  const auto gathering = beginGathering(autoscaler, {}, std::move(done));
  for (std::size_t pool = 0; pool < targets.size(); ++pool) {
    const Target& target = targets[pool];
    if (!target.isReadable() || !target.selectorProblem.empty()) continue;
    for (std::size_t metric = 0; metric < autoscaler.policy.metrics.size(); ++metric) {
      ++gathering->outstanding;
      target.site->metrics.ask(autoscaler.policy.metrics[metric], target.name.space, target.selector,
                               [gathering, pool, metric](const AnswerPointer& answer) {
                                 gathering->evidence.answers[pool][metric] = answer;
                                 gathering->arrive();
                               });
    }
  }
  gathering->arrive();
}

}  // namespace

bool isLoading(Fleet& fleet, const AutoscalerRecord& autoscaler) {
  bool loading = false;
  for (const Target& target : findTargets(fleet, autoscaler)) {
    loading |= target.loading;
    if (!target.site) continue;
    for (const autoscaling::Metric& metric : autoscaler.policy.metrics)
      loading |= !target.site->metrics.knowsWhereToAsk(metric);
  }
  return loading;
}

void gatherScales(Fleet& fleet, const AutoscalerPointer& autoscaler, Evidence evidence, OnEvidence done) {
  const auto gathering = beginGathering(*autoscaler, std::move(evidence), std::move(done));
  // A Rollout's scale is in its cache, and looking it up is not free.
  const std::vector<Target> targets =
      autoscaler->targetsRollout() ? std::vector<Target>() : findTargets(fleet, *autoscaler);
  for (std::size_t pool = 0; pool < targets.size(); ++pool) {
    if (!targets[pool].scaleIsStale || !targets[pool].isReadable()) continue;
    ++gathering->outstanding;
    reread(targets[pool], [gathering, pool](const std::string& problem) {
      gathering->evidence.problems[pool] = problem;
      gathering->arrive();
    });
  }
  gathering->arrive();
}

void gatherAll(Fleet& fleet, const AutoscalerPointer& autoscaler, OnEvidence done) {
  OnEvidence thenScales = [&fleet, autoscaler, done = std::move(done)](Evidence evidence) {
    gatherScales(fleet, autoscaler, std::move(evidence), done);
  };
  // An old selector is good enough to ask with, and asking at once keeps the batch together.
  const std::vector<Target> targets = findTargets(fleet, *autoscaler);
  if (std::ranges::none_of(targets,
                           [](const Target& target) { return target.scaleIsStale && !target.replicas; })) {
    gatherMetrics(targets, *autoscaler, std::move(thenScales));
    return;
  }
  gatherScales(fleet, autoscaler, {},
               [&fleet, autoscaler, thenScales = std::move(thenScales)](const Evidence&) {
                 gatherMetrics(findTargets(fleet, *autoscaler), *autoscaler, thenScales);
               });
}

}  // namespace rollscale
