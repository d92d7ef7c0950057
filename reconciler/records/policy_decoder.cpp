#include "reconciler/records/policy_decoder.h"

#include <algorithm>

#include "k8sclient/objects/selector.h"
#include "reconciler/records/api_enums.h"
#include "reconciler/records/promql.h"

namespace rollscale {
namespace {

using autoscaling::Metric;
using autoscaling::Source;
using autoscaling::TargetType;

std::optional<autoscaling::Milli> positiveQuantity(const k8s::Field& field) {
  const std::optional<k8s::Quantity> quantity = field.quantity();
  if (quantity && quantity->milli() <= 0) field.fail("must be above zero");
  return quantity ? std::optional(quantity->milli()) : std::nullopt;
}

// The name goes into a URL path.
std::string pathSegment(const k8s::Field& field) {
  std::string name = field.required().text();
  if (name == "." || name == ".." || name.find_first_of("/%") != std::string::npos) {
    field.fail("may not be . or .., or contain / or %");
  }
  return name;
}

// Except for Object metrics, Kubernetes goes by which field is present and ignores `type`.
void decodeTarget(const k8s::Field& target, Metric& metric) {
  target.required().allowOnly({"type", "value", "averageValue", "averageUtilization"});
  const auto declared = k8s::decodeEnum<TargetType>(target["type"]);
  const std::optional<Count> utilization = target["averageUtilization"].integer(1);
  const std::optional<autoscaling::Milli> average = positiveQuantity(target["averageValue"]);
  const std::optional<autoscaling::Milli> value = positiveQuantity(target["value"]);
  if (metric.isResource() && utilization.has_value() == average.has_value()) {
    target.fail("needs exactly one of averageUtilization and averageValue");
  }
  if ((metric.source == Source::External || metric.source == Source::Prometheus) &&
      value.has_value() == average.has_value()) {
    target.fail("needs exactly one of value and averageValue");
  }
  if (metric.source == Source::Pods && !average) target["averageValue"].fail("is required");
  if (metric.source == Source::Object && !value && !average) target.fail("needs value or averageValue");

  if (metric.source == Source::Object) {
    metric.type = declared == TargetType::Value ? declared : TargetType::AverageValue;
    const std::optional<autoscaling::Milli> given = declared == TargetType::Value ? value : average;
    metric.target = given.value_or(1);
    if (!given || declared == TargetType::Utilization)
      metric.defect = "the target's type does not match its value";
  } else if (average) {
    metric.type = TargetType::AverageValue;
    metric.target = *average;
  } else {
    metric.type = metric.isResource() ? TargetType::Utilization : TargetType::Value;
    metric.target = (metric.isResource() ? utilization : value).value_or(1);
  }
}

void decodeQuery(const k8s::Field& source, Metric& metric) {
  constexpr Duration kLongestWindow = std::chrono::minutes(15);
  constexpr std::size_t kLongestQuery = 8192;
  source.allowOnly({"server", "query", "per", "window", "target"});
  decodeTarget(source["target"], metric);
  autoscaling::Query& query = metric.query.emplace(autoscaling::Query{
      .server = source["server"].required().text(), .text = source["query"].required().text()});
  if (query.text.size() > kLongestQuery) source["query"].fail("is longer than the limit of 8,192 bytes");
  if (source["per"]) query.scope = k8s::decodeEnum<autoscaling::Scope>(source["per"]);
  const QueryOutline outline = outlineOf(query.text);
  // A recording rule hides its range, and most rates are over a minute or more.
  query.window = source["window"].duration().value_or(
      std::min(outline.range.value_or(std::chrono::minutes(1)), kLongestWindow));
  if (query.window > kLongestWindow) source["window"].fail("is longer than the limit of 15m");
  query.accumulates = metric.type == TargetType::AverageValue &&
                      (!outline.aggregatesOverTime || query.scope != autoscaling::Scope::Pod);
  metric.name = outline.subject.empty() ? "prometheus" : outline.subject;
  if (metric.name.find("cpu") != std::string::npos) query.subject = autoscaling::Query::Subject::Cpu;
  if (metric.name.find("memory") != std::string::npos) query.subject = autoscaling::Query::Subject::Memory;
}

Metric decodeMetric(const k8s::Field& fields) {
  Metric metric{.source = k8s::decodeEnum<Source>(fields["type"])};
  const std::string block = fieldOf(metric.source);
  fields.allowOnly({"type", block});
  const k8s::Field source = fields[block].required();
  if (metric.source == Source::Prometheus) {
    decodeQuery(source, metric);
    return metric;
  }
  if (metric.source == Source::Resource) {
    source.allowOnly({"name", "target"});
  } else if (metric.source == Source::ContainerResource) {
    source.allowOnly({"name", "container", "target"});
    metric.container = source["container"].required().text();
  } else if (metric.source == Source::Object) {
    source.allowOnly({"describedObject", "metric", "target"});
    metric.object = decodeReference(source["describedObject"]);
  } else {
    source.allowOnly({"metric", "target"});
  }
  if (metric.isResource()) {
    metric.name = source["name"].required().text();
  } else {
    source["metric"].required().allowOnly({"name", "selector"});
    metric.name = pathSegment(source["metric"]["name"]);
    metric.selector = k8s::Selector::decode(source["metric"]["selector"]).text();
  }
  decodeTarget(source["target"], metric);
  return metric;
}

void decodeRules(const k8s::Field& fields, autoscaling::Rules& rules) {
  fields.allowOnly({"stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"});
  if (const auto window = fields["stabilizationWindowSeconds"].integer(0, 3600))
    rules.window = std::chrono::seconds(*window);
  if (fields["selectPolicy"]) {
    rules.select = k8s::decodeEnum<autoscaling::Rules::Select>(fields["selectPolicy"]);
  }
  if (const auto tolerance = fields["tolerance"].quantity()) {
    rules.tolerance = tolerance->approximate();
    if (rules.tolerance < 0) fields["tolerance"].fail("may not be negative");
  }
  if (fields["policies"]) rules.rates.clear();
  for (const k8s::Field& policy : fields["policies"].items()) {
    policy.allowOnly({"type", "value", "periodSeconds"});
    rules.rates.push_back(
        {.unit = k8s::decodeEnum<autoscaling::Rate::Unit>(policy["type"]),
         .value = policy["value"].required().integer(1).value_or(1),
         .period = std::chrono::seconds(policy["periodSeconds"].required().integer(1, 1800).value_or(1))});
  }
  if (rules.rates.empty()) fields["policies"].fail("needs at least one policy, or leave it out");
}

autoscaling::Policy decodeCommonPolicy(const k8s::Field& spec) {
  autoscaling::Policy policy{.minReplicas = spec["minReplicas"].integer().value_or(1),
                             .maxReplicas = spec["maxReplicas"].integer(1).value_or(kMaxCount)};
  if (!spec["metricsFrom"]) std::ignore = spec["maxReplicas"].required();
  if (policy.maxReplicas < policy.minReplicas) spec["maxReplicas"].fail("may not be below minReplicas");
  for (const k8s::Field& metric : spec["metrics"].items()) policy.metrics.push_back(decodeMetric(metric));
  if (policy.metrics.empty() && !spec["metricsFrom"]) policy.metrics.push_back({.name = "cpu", .target = 80});
  if (const k8s::Field behavior = spec["behavior"]) {
    behavior.allowOnly({"scaleUp", "scaleDown"});
    autoscaling::Behavior& rules = policy.behavior.emplace();
    decodeRules(behavior["scaleUp"], rules.up);
    decodeRules(behavior["scaleDown"], rules.down);
  }
  return policy;
}

void checkItCanWake(const k8s::Field& spec, const autoscaling::Policy& policy) {
  const k8s::Field minimum = spec["minReplicas"];
  if (spec["metricsFrom"])
    minimum.fail("may not be 0 with metricsFrom; a ScaledObject goes to 0 by its own settings");
  for (const k8s::Field& pool : spec["pools"].items()) {
    if (pool["thresholds"]) minimum.fail("may not be 0 with thresholds");
  }
  const auto wakes = [](const k8s::Field& schedule) { return schedule["minReplicas"].integer() > 0; };
  if (std::ranges::all_of(policy.metrics, &Metric::isPerPod) &&
      std::ranges::none_of(spec["schedules"].items(), wakes))
    minimum.fail(
        "may be 0 only with something to wake it: a metric of the whole workload, or a schedule with "
        "minReplicas");
}

autoscaling::PodSize decodePodSize(const k8s::Field& size) {
  size.allowOnly({"cpu", "memory"});
  return {.cpu = positiveQuantity(size["cpu"]).value_or(0),
          .memory = positiveQuantity(size["memory"]).value_or(0)};
}

pools::Pool decodePool(const k8s::Field& fields, const std::string& defaultTarget) {
  fields.allowOnly(
      {"name", "cluster", "targetName", "weight", "minReplicas", "maxReplicas", "burstInto", "thresholds"});
  pools::Pool pool{.name = fields["name"].required().text(),
                   .cluster = fields["cluster"].text(),
                   .targetName = fields["targetName"] ? pathSegment(fields["targetName"]) : defaultTarget,
                   .weight = fields["weight"].integer().value_or(1),
                   .minReplicas = fields["minReplicas"].integer().value_or(0),
                   .maxReplicas = fields["maxReplicas"].integer().value_or(kMaxCount)};
  if (pool.maxReplicas < pool.minReplicas)
    fields["maxReplicas"].fail("may not be below the pool's minReplicas");
  if (const k8s::Field limits = fields["thresholds"]) {
    limits.allowOnly({"cpuMax", "cpuMin", "scaleBy"});
    const pools::Thresholds thresholds{.cpuMax = limits["cpuMax"].integer(1),
                                       .cpuMin = limits["cpuMin"].integer(),
                                       .scaleBy = limits["scaleBy"].integer(1, 10000).value_or(1)};
    if (thresholds.cpuMax && thresholds.cpuMin >= thresholds.cpuMax)
      limits["cpuMin"].fail("must be below cpuMax");
    pool.thresholds = thresholds;
  }
  return pool;
}

void linkBursts(const std::vector<k8s::Field>& fields, std::vector<pools::Pool>& pools) {
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const k8s::Field burst = fields[index]["burstInto"];
    if (!burst) continue;
    const auto found = std::ranges::find(pools, burst.text(), &pools::Pool::name);
    if (found == pools.end()) burst.fail("there is no pool named \"" + burst.text() + "\"");
    pools[index].burstInto = static_cast<std::size_t>(found - pools.begin());
    for (auto next = pools[index].burstInto; next; next = pools[*next].burstInto) {
      if (next == index)
        burst.fail("makes a cycle: pool \"" + pools[index].name + "\" would burst into itself");
    }
  }
}

}  // namespace

autoscaling::ObjectReference decodeReference(const k8s::Field& reference) {
  reference.required().allowOnly({"apiVersion", "kind", "name"});
  return {.apiVersion = reference["apiVersion"].text(),
          .kind = pathSegment(reference["kind"]),
          .name = pathSegment(reference["name"])};
}

autoscaling::Policy decodeHpaPolicy(const k8s::Field& spec) {
  spec.allowOnly({"scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior"});
  autoscaling::Policy policy = decodeCommonPolicy(spec);
  if (policy.minReplicas == 0 && std::ranges::all_of(policy.metrics, &Metric::isPerPod))
    spec["minReplicas"].fail("may be 0 only with an Object or External metric");
  for (const k8s::Field& metric : spec["metrics"].items()) {
    if (metric["prometheus"]) metric["type"].fail("only an Autoscaler can query Prometheus");
  }
  policy.calculation = autoscaling::Calculation::Kubernetes;
  return policy;
}

autoscaling::Policy decodeAutoscalerPolicy(const k8s::Field& spec) {
  spec.allowOnly({"scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior", "calculation",
                  "dryRun", "pools", "warmUpSeconds", "excludeContainers", "podSelection", "flavors",
                  "metricsFrom", "schedules", "fallback", "idleAfter", "forecast"});
  if (spec["metricsFrom"] && (!spec["metrics"].items().empty() || !spec["pools"].items().empty()))
    spec["metricsFrom"].fail("cannot be given together with metrics or pools");
  for (const k8s::Field& metric : spec["metrics"].items()) {
    // Pools with one pod template have one hash.
    if (const k8s::Field per = metric["prometheus"]["per"];
        per.text() == "Revision" && !spec["pools"].items().empty())
      per.fail("cannot tell pools apart; use Pod or Workload");
    if (const k8s::Field per = metric["prometheus"]["per"];
        per.text() == "Pod" && spec["scaleTargetRef"]["kind"].text() == "StatefulSet" &&
        std::ranges::any_of(spec["pools"].items(),
                            [](const k8s::Field& pool) { return static_cast<bool>(pool["cluster"]); }))
      per.fail("cannot tell a StatefulSet's pods in several clusters apart; use Workload");
  }
  autoscaling::Policy policy = decodeCommonPolicy(spec);
  if (policy.minReplicas == 0) checkItCanWake(spec, policy);
  if (spec["calculation"]) {
    policy.calculation = k8s::decodeEnum<autoscaling::Calculation>(spec["calculation"]);
  }
  policy.warmUp = std::chrono::seconds(spec["warmUpSeconds"].integer(0, 3600).value_or(0));
  policy.excludedContainers = spec["excludeContainers"].texts();
  if (const k8s::Field flavors = spec["flavors"]) {
    flavors.allowOnly({"sizes", "overhead"});
    autoscaling::Flavors& decoded =
        policy.flavors.emplace(autoscaling::Flavors{.overhead = decodePodSize(flavors["overhead"])});
    for (const k8s::Field& size : flavors["sizes"].items()) {
      decoded.sizes.push_back(decodePodSize(size));
      if (!size["cpu"] || !size["memory"]) size.fail("needs both cpu and memory");
    }
    if (decoded.sizes.empty()) flavors["sizes"].fail("needs at least one size");
  }
  return policy;
}

std::vector<pools::Pool> decodePools(const k8s::Field& spec) {
  const std::string target = spec["scaleTargetRef"]["name"].text();
  const std::vector<k8s::Field> items = spec["pools"].items();
  if (items.empty()) return {{.targetName = target}};
  if (items.size() > kMaxPools) spec["pools"].fail("has more than the limit of 100 pools");

  std::vector<pools::Pool> pools;
  Count least = 0;
  Count most = 0;
  for (const k8s::Field& fields : items) {
    const pools::Pool pool = decodePool(fields, target);
    for (const pools::Pool& earlier : pools) {
      if (earlier.name == pool.name) fields["name"].fail("two pools are named \"" + pool.name + "\"");
      if (earlier.cluster == pool.cluster && earlier.targetName == pool.targetName) {
        fields.fail("pools \"" + earlier.name + "\" and \"" + pool.name + "\" are the same workload");
      }
      if (earlier.thresholds.has_value() != pool.thresholds.has_value())
        fields.fail("give thresholds to every pool or to none");
    }
    least += pool.minReplicas;
    most += pool.maxReplicas;
    pools.push_back(pool);
  }
  linkBursts(items, pools);
  if (pools[0].thresholds && (!spec["metrics"].items().empty() || spec["behavior"])) {
    spec["pools"].fail("thresholds take the place of metrics and behavior; give one or the other");
  }
  if (least > spec["maxReplicas"].integer())
    spec["maxReplicas"].fail("is below the sum of the pools' minReplicas");
  if (most < spec["minReplicas"].integer().value_or(1))
    spec["minReplicas"].fail("is above the sum of the pools' maxReplicas");
  return pools;
}

}  // namespace rollscale
