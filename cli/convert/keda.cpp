#include "cli/convert/keda.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>
#include <boost/json/serialize.hpp>
#include <boost/url/parse.hpp>
#include <fmt/format.h>

#include "cli/convert/keda_cron.h"
#include "reconciler/autoscaler/borrowed_policy.h"
#include "reconciler/records/api_enums.h"
#include "reconciler/records/hpa_versions.h"

namespace rollscale::cli {
namespace {

using Object = k8s::Manifest::Object;

std::string shellWord(const std::string& text) {
  const bool plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos;
  return plain ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

// Without what KEDA reads or adds.
boost::json::object metadataAfter(const k8s::Field& object, const std::string& name) {
  boost::json::object metadata = portableMetadata(object);
  metadata["name"] = name;
  for (const char* section : {"labels", "annotations"}) {
    boost::json::object kept;
    for (const auto& [key, value] : object["metadata"][section].members()) {
      const bool added =
          key.starts_with("app.kubernetes.io/") &&
          object["metadata"]["labels"]["app.kubernetes.io/managed-by"].text() == "keda-operator";
      if (metadata.contains(section) && metadata[section].as_object().contains(key) &&
          key.find("keda.sh/") == std::string_view::npos && !added)
        kept[key] = value.text();
    }
    metadata.erase(section);
    if (!kept.empty()) metadata[section] = std::move(kept);
  }
  return metadata;
}

boost::json::object targetOf(const k8s::Field& object) {
  std::ignore = object["spec"]["scaleTargetRef"]["name"].required();
  const autoscaling::ObjectReference target = decodeScaledObject(object).target;
  return {{"apiVersion", target.apiVersion}, {"kind", target.kind}, {"name", target.name}};
}

k8s::Field behaviorOf(const k8s::Field& scaledObject) {
  return scaledObject["spec"]["advanced"]["horizontalPodAutoscalerConfig"]["behavior"];
}

constexpr std::string_view kAlreadyMuted =
    "it is muted, so its earlier selectPolicy is not known; if its Autoscaler has a behavior, keep that";

bool mutesBothWays(const k8s::Field& behavior) {
  return behavior["scaleUp"]["selectPolicy"].text() == "Disabled" &&
         behavior["scaleDown"]["selectPolicy"].text() == "Disabled";
}

// Muting overwrites selectPolicy, so a behavior that sets one has to move to the Autoscaler.
bool choosesPolicy(const k8s::Field& behavior) {
  const auto isChosen = [&](std::string_view direction) {
    const std::string policy = behavior[direction]["selectPolicy"].text();
    return !policy.empty() && policy != "Max";
  };
  return (isChosen("scaleUp") || isChosen("scaleDown")) && !mutesBothWays(behavior);
}

void addChecked(const k8s::Field& source, boost::json::object metadata, boost::json::object spec,
                Conversion& conversion) {
  const boost::json::value autoscaler = autoscalerWith(std::move(metadata), std::move(spec));
  const AutoscalerRecord record = decodeAutoscaler(k8s::Field(autoscaler));
  if (const k8s::FieldError* fault = record.ignored.empty() ? record.fault.get() : &record.ignored[0].error)
    source["spec"].fail(std::string("would give an Autoscaler that is not valid: ") + fault->what());
  conversion.objects.push_back(autoscaler);
}

// KEDA's metadata are all text, but people leave the quotes off.
std::string settingIn(const k8s::Field& field) {
  return field.json().is_double() ? fmt::format("{}", field.json().get_double()) : field.text();
}

class TriggerConverter {
 public:
  explicit TriggerConverter(const k8s::Field& scaledObject)
      : ns_(scaledObject["metadata"]["namespace"].text()) {}

  void add(const k8s::Field& trigger) {
    const std::string type = trigger["type"].required().text();
    if (type == "cpu" || type == "memory") {
      metrics.push_back(metricOfResourceTrigger(trigger));
    } else if (type == "prometheus") {
      addQuery(trigger);
      canWake = true;
    } else if (type == "cron") {
      const std::string name =
          trigger["name"] ? trigger["name"].text() : fmt::format("cron-{}", schedules.size() + 1);
      schedules.push_back(scheduleForCronTrigger(trigger["metadata"], name, notes));
      canWake = true;
    } else {
      obstacle = "its " + type + " trigger needs KEDA";
    }
  }

  boost::json::array metrics;
  boost::json::array schedules;
  std::vector<std::string> notes;
  std::string obstacle;
  bool canWake = false;

 private:
  void addQuery(const k8s::Field& trigger) {
    const k8s::Field settings = trigger["metadata"];
    const std::string address = settings["serverAddress"].required().text();
    const auto url = boost::urls::parse_uri(address);
    if (!url || url->host().empty()) settings["serverAddress"].fail("is not a URL");
    // A query that reached another server or tenant would be answered with nothing, which may count as 0.
    std::string identity = fmt::format("{}{}", std::string_view(url->encoded_host_and_port()),
                                       std::string_view(url->encoded_path()));
    for (const char* key : {"customHeaders", "queryParameters", "namespace"})
      identity += "\n" + settings[key].text();
    if (trigger["authenticationRef"])
      identity += "\n" + ns_ + "/" + trigger["authenticationRef"]["name"].text();
    boost::crc_32_type checksum;
    checksum.process_bytes(identity.data(), identity.size());
    const std::string server = fmt::format("{}-{:08x}",
                                           url->host_type() == boost::urls::host_type::name
                                               ? url->host().substr(0, url->host().find('.'))
                                               : "prometheus",
                                           checksum.checksum());
    notes.push_back(
        fmt::format("give the operator the server {{name: {}, url: \"{}://{}{}\", namespaces: [{}]}}", server,
                    std::string_view(url->scheme()), std::string_view(url->encoded_host_and_port()),
                    std::string_view(url->encoded_path()), ns_.empty() ? "NAMESPACE" : ns_));
    for (const char* key :
         {"authModes", "customHeaders", "queryParameters", "namespace", "unsafeSsl", "awsRegion"}) {
      if (settings[key]) notes.push_back(fmt::format("the trigger's {} belongs in the server's entry", key));
    }
    if (trigger["authenticationRef"] || url->has_userinfo())
      notes.emplace_back("the trigger's credentials belong in the server's entry");
    std::string query = settings["query"].required().text();
    if (!boost::iequals(settings["ignoreNullValues"].text(), "false")) {
      query =
          fmt::format("({}{}) or on() vector(0)", query, query.find('#') == std::string::npos ? "" : "\n");
      notes.emplace_back(
          "as in KEDA, an empty answer counts as 0; remove \"or on() vector(0)\" to keep the count instead. "
          "NaN always keeps it");
    }
    if (const k8s::Field least = settings["activationThreshold"];
        least && settingIn(least).find_first_not_of("0.") != std::string::npos)
      notes.emplace_back("its activationThreshold is lost: any value above 0 is demand");
    const bool average =
        !trigger["metricType"] || trigger["metricType"].oneOf({"AverageValue", "Value"}) == "AverageValue";
    const boost::json::object target{
        {"type", average ? "AverageValue" : "Value"},
        {average ? "averageValue" : "value", settingIn(settings["threshold"].required())}};
    metrics.push_back(boost::json::object{
        {"type", "Prometheus"},
        {"prometheus", {{"server", server}, {"query", query}, {"per", "Workload"}, {"target", target}}}});
  }

  std::string ns_;
};

void carryFallback(const k8s::Field& fallback, boost::json::object& spec, std::vector<std::string>& notes) {
  if (!fallback) return;
  const Count replicas = fallback["replicas"].integer().value_or(0);
  const std::string behavior = fallback["behavior"].text();
  if (replicas == 0 || (!behavior.empty() && behavior != "static" && behavior != "currentReplicasIfHigher")) {
    notes.emplace_back("its fallback is left out; while a metric fails, the count does not fall");
    return;
  }
  // KEDA counts failed reads, and its HPA makes one in each sync period.
  const auto after = fallback["failureThreshold"].integer().value_or(0) *
                     std::chrono::floor<std::chrono::seconds>(autoscaling::kSyncPeriod);
  spec["fallback"] = {{"after", fmt::format("{}s", after.count())}, {"replicas", replicas}};
  if (behavior != "currentReplicasIfHigher") notes.emplace_back("its fallback now only raises the count");
}

}  // namespace

boost::json::object metricOfResourceTrigger(const k8s::Field& trigger) {
  const std::string name = trigger["type"].text();
  const k8s::Field settings = trigger["metadata"];
  const std::string type =
      (settings["type"] ? settings["type"] : trigger["metricType"]).oneOf({"Utilization", "AverageValue"});
  const std::string value = settingIn(settings["value"].required());
  boost::json::object target{{"type", type}};
  if (type == "AverageValue") {
    target["averageValue"] = value;
  } else if (value.size() < 10 && value.find_first_not_of("0123456789") == std::string::npos) {
    target["averageUtilization"] = std::stoi(value);
  } else {
    settings["value"].fail("expected a whole percentage");
  }
  boost::json::object source{{"name", name}, {"target", std::move(target)}};
  const std::string container = settings["containerName"].text();
  if (!container.empty()) source["container"] = container;
  return {{"type", container.empty() ? "Resource" : "ContainerResource"},
          {container.empty() ? "resource" : "containerResource", std::move(source)}};
}

std::string policyPatchCommand(std::string_view kind, const k8s::Key& object,
                               const autoscaling::Behavior& behavior) {
  const auto ruleOf = [](const autoscaling::Rules& rules) {
    return boost::json::object{{"selectPolicy", k8s::enumName(rules.select)}};
  };
  boost::json::object spec{
      {"behavior", {{"scaleUp", ruleOf(behavior.up)}, {"scaleDown", ruleOf(behavior.down)}}}};
  if (kind == "ScaledObject")
    spec = boost::json::object{{"advanced", boost::json::object{{"horizontalPodAutoscalerConfig", spec}}}};
  return fmt::format("kubectl patch {} {}{} --type merge -p '{}'",
                     kind == "ScaledObject" ? "scaledobject" : "hpa", shellWord(object.name),
                     object.ns.empty() ? "" : " -n " + shellWord(object.ns),
                     boost::json::serialize(boost::json::object{{"spec", spec}}));
}

void convertToBorrower(const Object& lender, Conversion& conversion) {
  const k8s::Field fields = lender.fields;
  const std::string owner = scaledObjectBehind(fields);
  const std::string kind = owner.empty() ? lender.kind : "ScaledObject";
  const std::string name = owner.empty() ? fields["metadata"]["name"].required().text() : owner;
  const boost::json::value own =
      lender.kind == "ScaledObject" ? boost::json::value() : hpaSpecAsV2(fields, lender.apiVersion);
  const boost::json::value upgraded{{"metadata", fields["metadata"].json()}, {"spec", own}};
  const AutoscalerRecord record =
      own.is_null() ? decodeScaledObject(fields) : decodeHpa(k8s::Field(upgraded));
  if (const std::string problem = whyItCannotLend(record, workloadOf(record, record.pools[0]));
      !problem.empty()) {
    conversion.leftOut.push_back(fmt::format("{} {} is left out: {}", kind, name, problem));
    return;
  }
  const k8s::Field behavior = own.is_null() ? behaviorOf(fields) : k8s::Field(own)["behavior"];
  boost::json::object spec{{"scaleTargetRef", targetOf(fields)},
                           {"metricsFrom", {{"kind", kind}, {"name", name}}}};
  // A pause in one direction shows in KEDA's HPA as a policy, and must not outlast the pause.
  const std::shared_ptr<const KedaSettings> inherited =
      owner.empty() ? nullptr : decodeScaledObject(fields).keda;
  const bool paused = inherited && (inherited->scaleInPaused || inherited->scaleOutPaused);
  if (choosesPolicy(behavior) && !paused) spec["behavior"] = behavior.json();
  addChecked(fields, metadataAfter(fields, name), std::move(spec), conversion);
  const autoscaling::Rules disabled{.select = autoscaling::Rules::Select::Disabled};
  conversion.notes.push_back(fmt::format(
      "keep {} {}. Its Autoscaler only observes until it is muted, in Git or with: {}", kind, name,
      policyPatchCommand(kind, {.ns = *record.meta.ns, .name = name}, {.up = disabled, .down = disabled})));
  if (mutesBothWays(behavior))
    conversion.notes.push_back(fmt::format("{} {}: {}", kind, name, kAlreadyMuted));
  for (const k8s::Field& metric : k8s::Field(own)["metrics"].items()) {
    if (metric["object"]["describedObject"]["kind"].text().ends_with("ScalingSchedule"))
      conversion.notes.push_back(fmt::format(
          "{} {}: Zalando's schedule controller adds up to 10% more pods even when it is muted", kind, name));
  }
}

void convertWithoutKeda(const Object& scaledObject, Conversion& conversion) {
  const k8s::Field fields = scaledObject.fields;
  const k8s::Field spec = fields["spec"];
  const std::string name = fields["metadata"]["name"].required().text();
  TriggerConverter triggers(fields);
  for (const k8s::Field& trigger : spec["triggers"].required().items()) triggers.add(trigger);
  if (spec["triggers"].items().empty()) spec["triggers"].fail("needs at least one trigger");
  if (spec["advanced"]["scalingModifiers"]["formula"]) triggers.obstacle = "its scalingModifiers need KEDA";
  const AutoscalerRecord record = decodeScaledObject(fields);
  if (record.fault) throw k8s::FieldError(*record.fault);
  if (!record.keda->pausedBy.empty() || record.keda->scaleInPaused || record.keda->scaleOutPaused)
    triggers.obstacle = "it is paused, and its Autoscaler would not be";
  if (!triggers.obstacle.empty()) {
    conversion.leftOut.push_back(
        fmt::format("ScaledObject {} is left out: {}. Without --replace-keda, it can stay as metricsFrom",
                    name, triggers.obstacle));
    return;
  }
  const Count least =
      std::max<Count>(spec["minReplicaCount"].integer().value_or(0), triggers.canWake ? 0 : 1);
  boost::json::object converted{{"scaleTargetRef", targetOf(fields)},
                                {"minReplicas", least},
                                {"maxReplicas", spec["maxReplicaCount"].integer().value_or(100)}};
  if (least == 0) converted["idleAfter"] = fmt::format("{}s", spec["cooldownPeriod"].integer().value_or(300));
  if (triggers.metrics.empty())
    triggers.notes.emplace_back(
        "with no metric of its own, it also follows 80% CPU, and shrinks only if its pods request CPU");
  if (!triggers.metrics.empty()) converted["metrics"] = std::move(triggers.metrics);
  if (!triggers.schedules.empty()) converted["schedules"] = std::move(triggers.schedules);
  carryFallback(spec["fallback"], converted, triggers.notes);
  if (const k8s::Field behavior = behaviorOf(fields)) {
    boost::json::value& kept = converted["behavior"] = behavior.json();
    // It was muted for an Autoscaler, which must not be muted in turn.
    if (mutesBothWays(behavior)) {
      triggers.notes.emplace_back(kAlreadyMuted);
      for (const char* direction : {"scaleUp", "scaleDown"})
        kept.at(direction).as_object().erase("selectPolicy");
    }
  }
  triggers.notes.emplace_back(record.keda->muted
                                  ? "once this is applied, nothing scales until the ScaledObject is deleted"
                                  : "its Autoscaler only observes until the ScaledObject is deleted");
  if (least > 0 && spec["idleReplicaCount"])
    triggers.notes.push_back(fmt::format("its idleReplicaCount is lost; the fewest pods are {}", least));
  if (spec["advanced"]["restoreToOriginalReplicaCount"].flag())
    triggers.notes.emplace_back(
        "remove restoreToOriginalReplicaCount before you delete it, or KEDA resets the count");
  addChecked(fields, metadataAfter(fields, name), std::move(converted), conversion);
  for (const std::string& note : triggers.notes)
    conversion.notes.push_back(fmt::format("ScaledObject {}: {}", name, note));
}

}  // namespace rollscale::cli
