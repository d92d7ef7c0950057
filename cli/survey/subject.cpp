#include "cli/survey/subject.h"

#include <fmt/core.h>

#include "cli/output.h"
#include "cli/survey/scaled_object.h"
#include "cli/survey/usage.h"
#include "reconciler/autoscaler/preview.h"
#include "reconciler/names.h"
#include "reconciler/records/policy_decoder.h"

namespace rollscale::cli {
namespace {

using Kind = AutoscalerRecord::Kind;

struct Scaler {
  AutoscalerPointer named;   // what its owner wrote
  AutoscalerPointer policy;  // the HPA, or a ScaledObject that has none
};

std::vector<Scaler> chooseScalers(Cluster& cluster, const std::string& name) {
  std::vector<Scaler> scalers;
  for (const AutoscalerPointer& hpa : cluster.hpas.store.all())
    scalers.push_back({.named = hpa, .policy = hpa});
  const std::size_t hpas = scalers.size();
  std::map<k8s::Key, std::size_t> positions;
  for (std::size_t index = 0; index < hpas; ++index) positions[scalers[index].policy->meta.key()] = index;
  for (const AutoscalerPointer& keda : cluster.scaledObjects.store.all()) {
    const auto hpa = positions.find({.ns = *keda->meta.ns, .name = keda->keda ? keda->keda->hpaName : ""});
    if (hpa == positions.end()) {
      scalers.push_back({.named = keda, .policy = keda});
    } else {
      scalers[hpa->second].named = keda;
    }
  }
  std::erase_if(scalers, [&](const Scaler& each) {
    return !name.empty() && each.named->meta.name != name && each.named->target.name != name;
  });
  return scalers;
}

bool isDeployment(const AutoscalerRecord& scaler) {
  return scaler.target.kind == "Deployment" && k8s::groupOf(scaler.target.apiVersion) == "apps";
}

// The caches hold neither a strategy nor a behavior as it was written, and a scenario needs both.
void readSpecs(const Visit& visit, const std::vector<Scaler>& scalers, std::vector<Subject>& subjects,
               std::vector<Written>& written) {
  std::size_t awaited = 0;
  const auto get = [&](const k8s::Resource& resource, const k8s::Key& key, Subject& subject,
                       std::function<void(const k8s::Field&)> use) {
    ++awaited;
    visit.cluster().api.send({.path = resource.object(key)},
                             [&, use = std::move(use)](const k8s::Response& reply) {
                               --awaited;
                               try {
                                 if (!reply.ok()) throw k8s::InputError(reply.problem());
                                 use(k8s::ParsedJson(reply.body).root());
                               } catch (const k8s::InputError& error) {
                                 subject.obstacle = error.what();
                               }
                             });
  };
  for (std::size_t index = 0; index < scalers.size(); ++index) {
    const AutoscalerRecord& scaler = *scalers[index].policy;
    Subject& subject = subjects[index];
    if (!subject.obstacle.empty()) continue;
    get(scaler.kind == Kind::ScaledObject ? names::scaledObjects() : names::hpas(), scaler.meta.key(),
        subject, [&, index](const k8s::Field& object) {
          const k8s::Field spec = object["spec"];
          written[index].policy =
              scaler.kind == Kind::ScaledObject ? hpaSpecOfScaledObject(spec) : spec.json();
          written[index].status = object["status"].json();
        });
    const auto readRequests = [&, index](const k8s::Field& object) {
      written[index].requests = decodeRequests(object["spec"]["template"]["spec"]);
    };
    get(isDeployment(scaler) ? templateResource("Deployment") : names::rollouts(), subject.key, subject,
        [&, readRequests](const k8s::Field& object) {
          const k8s::Field spec = object["spec"];
          subject.strategy = spec["strategy"].json();
          subject.replicas = spec["replicas"].integer().value_or(subject.replicas);
          subject.hasMinReadySeconds = spec["minReadySeconds"].integer() > 0;
          readRequests(object);
          if (const k8s::Field reference = spec["workloadRef"]; reference["kind"].text() == "Deployment")
            get(templateResource("Deployment"), {.ns = subject.key.ns, .name = reference["name"].text()},
                subject, readRequests);
        });
  }
  visit.wait([&] { return awaited == 0; });
}

Subject introduce(const Scaler& scaler) {
  const AutoscalerRecord& policy = *scaler.policy;
  Subject subject{.key = {.ns = *policy.meta.ns, .name = policy.target.name},
                  .kind = policy.target.kind,
                  .scaler = fmt::format("{} {}", scaler.named->kindName(), scaler.named->meta.name),
                  .replicas = policy.status.currentReplicas.value_or(-1)};
  if (policy.fault) {
    subject.obstacle = policy.fault->what();
  } else if (!policy.targetsRollout() && !isDeployment(policy)) {
    subject.obstacle = fmt::format("a {} has no releases that rollscale can follow", subject.kind);
    subject.cannotGain = true;
  } else if (const auto& keda = scaler.named->keda;
             keda && (!keda->pausedBy.empty() || keda->scaleInPaused || keda->scaleOutPaused)) {
    subject.obstacle = "its ScaledObject is paused";
  } else if (isMuted(policy.policy) || (policy.keda && policy.keda->muted)) {
    subject.obstacle = "its HPA is muted, so it does not decide the count";
  }
  return subject;
}

void keepOneForEachWorkload(std::vector<Scaler>& scalers, std::vector<Subject>& subjects) {
  std::map<std::pair<k8s::Key, std::string>, std::size_t> positions;
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    const auto [entry, isFirst] =
        positions.try_emplace({subjects[index].key, subjects[index].kind}, positions.size());
    Subject& kept = subjects[entry->second];
    if (!isFirst) {
      kept.obstacle = fmt::format("{} and {} both scale it", kept.scaler, subjects[index].scaler);
      kept.cannotGain = false;
    } else if (entry->second != index) {
      kept = subjects[index];
      scalers[entry->second] = scalers[index];
    }
  }
  subjects.resize(positions.size());
  scalers.resize(positions.size());
}

// An Autoscaler finds a Rollout's pods even where no controller has written their selector to its status.
AutoscalerPointer asMeasurer(const Scaler& scaler, const boost::json::value& spec) {
  AutoscalerRecord record = *scaler.policy;
  if (record.kind == Kind::ScaledObject) record.policy = decodeHpaPolicy(k8s::Field(spec));
  record.kind = Kind::Autoscaler;
  record.selectsByOwner = true;
  return std::make_shared<const AutoscalerRecord>(std::move(record));
}

}  // namespace

std::vector<Subject> findSubjects(const Visit& visit, const std::string& name) {
  Cluster& cluster = visit.cluster();
  cluster.watchOtherAutoscalers();
  visit.wait([&] { return visit.isSettled(); });
  const Readiness others = cluster.watchOtherAutoscalers();
  std::vector<Scaler> scalers = chooseScalers(cluster, name);
  if (!others.synced && scalers.empty()) throw std::runtime_error(others.problem);
  if (!others.synced) printNote(others.problem);
  if (scalers.empty()) {
    throw k8s::InputError("found no HorizontalPodAutoscaler or ScaledObject" +
                          (name.empty() ? "" : " for \"" + name + "\"") +
                          (cluster.scope().empty() ? "" : " in namespace " + cluster.scope()));
  }
  std::vector<Subject> subjects;
  std::ranges::transform(scalers, std::back_inserter(subjects), introduce);
  keepOneForEachWorkload(scalers, subjects);
  std::vector<Written> written(scalers.size());
  readSpecs(visit, scalers, subjects, written);

  std::vector<std::size_t> measured;
  std::vector<AutoscalerPointer> measurers;
  for (std::size_t index = 0; index < scalers.size(); ++index) {
    if (!subjects[index].obstacle.empty()) continue;
    try {
      measurers.push_back(asMeasurer(scalers[index], written[index].policy));
      measured.push_back(index);
    } catch (const k8s::InputError& error) {
      subjects[index].obstacle = error.what();
    }
  }
  const std::vector<Evidence> evidence = visit.gatherFor(measurers, {.checkpoint = false});
  for (std::size_t position = 0; position < measured.size(); ++position) {
    const std::size_t index = measured[position];
    subjects[index].behavior = k8s::Field(written[index].policy)["behavior"].json();
    measureUsage(previewStep(visit.fleet, measurers[position], evidence[position]), written[index],
                 subjects[index]);
  }
  return subjects;
}

}  // namespace rollscale::cli
