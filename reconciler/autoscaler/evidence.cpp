#include "reconciler/autoscaler/evidence.h"

#include "k8sclient/api/when_all.h"
#include "reconciler/names.h"

namespace rollscale {
namespace {

using OnProblems = std::function<void(std::vector<std::string>)>;

void rereadStaleScales(Fleet& fleet, const AutoscalerRecord& autoscaler, OnProblems done) {
  // A Rollout's scale is in its cache, and looking it up is not free.
  if (autoscaler.targetsRollout()) {
    done(std::vector<std::string>(autoscaler.pools.size()));
    return;
  }
  k8s::WhenAll<std::string> all;
  for (const Target& target : findTargets(fleet, autoscaler)) {
    if (!target.scaleIsStale || !target.isReadable()) {
      all.slot()({});
      continue;
    }
    target.site->cluster.api.send(
        rereadRequest(target),
        [target, slot = all.slot()](const k8s::Response& response) { slot(absorbReread(target, response)); });
  }
  all.then(std::move(done));
}

// The scales come last, so that they are fresh when the decision is written.
void gatherMetrics(Fleet& fleet, const AutoscalerPointer& autoscaler, const std::vector<Target>& targets,
                   OnEvidence done) {
  k8s::WhenAll<AnswerPointer> all;
  for (const Target& target : targets) {
    for (const autoscaling::Metric& metric : autoscaler->policy.metrics) {
      if (target.isReadable() && target.selectorProblem.empty()) {
        const bool othersWait =
            std::ranges::any_of(autoscaler->policy.metrics, [&](const autoscaling::Metric& other) {
              return metric.query && (!other.query || other.query->server != metric.query->server);
            });
        fleet.sourceOf(metric, *target.site)
            .ask(metric, {.ns = target.name.ns, .selector = target.selector, .othersWait = othersWait},
                 all.slot());
      } else {
        all.slot()(nullptr);
      }
    }
  }
  all.then([&fleet, autoscaler, done = std::move(done)](std::vector<AnswerPointer> answers) {
    rereadStaleScales(fleet, *autoscaler,
                      [autoscaler, answers = std::move(answers), done](std::vector<std::string> problems) {
                        done({.askedFor = autoscaler, .answers = answers, .problems = std::move(problems)});
                      });
  });
}

void gatherFromTargets(Fleet& fleet, const AutoscalerPointer& written, bool withMetrics, OnEvidence done) {
  const AutoscalerPointer autoscaler = withBorrowedPolicy(fleet.home().cluster, written);
  if (!withMetrics) {
    rereadStaleScales(fleet, *autoscaler,
                      [autoscaler, done = std::move(done)](std::vector<std::string> problems) {
                        done({.askedFor = autoscaler, .problems = std::move(problems)});
                      });
    return;
  }
  // An old selector is good enough to ask with, and asking at once keeps the batch together.
  const std::vector<Target> targets = findTargets(fleet, *autoscaler);
  if (std::ranges::none_of(targets,
                           [](const Target& target) { return target.scaleIsStale && !target.replicas; })) {
    gatherMetrics(fleet, autoscaler, targets, std::move(done));
    return;
  }
  rereadStaleScales(fleet, *autoscaler,
                    [&fleet, autoscaler, done = std::move(done)](const auto& /*problems*/) {
                      gatherMetrics(fleet, autoscaler, findTargets(fleet, *autoscaler), done);
                    });
}

}  // namespace

bool isLoading(Fleet& fleet, const AutoscalerPointer& written) {
  if (written->fault) return false;
  const AutoscalerPointer autoscaler = withBorrowedPolicy(fleet.home().cluster, written);
  bool loading = false;
  for (const Target& target : findTargets(fleet, *autoscaler)) {
    loading |= target.loading;
    if (!target.site) continue;
    for (const autoscaling::Metric& metric : autoscaler->policy.metrics)
      loading |= !fleet.sourceOf(metric, *target.site).knowsWhereToAsk(metric);
  }
  return loading;
}

void gather(Fleet& fleet, const AutoscalerPointer& autoscaler, Wanted wanted, OnEvidence done) {
  if (autoscaler->fault) {
    done({});
    return;
  }
  if (!wanted.checkpoint || autoscaler->kind != AutoscalerRecord::Kind::Autoscaler) {
    gatherFromTargets(fleet, autoscaler, wanted.metrics, std::move(done));
    return;
  }
  // It comes first. Otherwise a whole fleet's samples would be held while its checkpoints are read.
  fleet.home().cluster.api.send(
      {.path = names::checkpoints().object(autoscaler->meta.key()),
       .lane = "checkpoints",
       .timeout = std::chrono::seconds(3)},
      [&fleet, autoscaler, wanted, done = std::move(done)](const k8s::Response& checkpoint) {
        gatherFromTargets(fleet, autoscaler, wanted.metrics, [checkpoint, done](Evidence evidence) {
          evidence.checkpoint = checkpoint;
          done(std::move(evidence));
        });
      });
}

}  // namespace rollscale
