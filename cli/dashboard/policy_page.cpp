#include "cli/dashboard/policy_page.h"

#include <boost/json/serialize.hpp>
#include <fmt/ranges.h>

#include "cli/convert/conversion.h"
#include "cli/dashboard/policy_errors.h"
#include "cli/explain/autoscaler_explanation.h"
#include "k8sclient/manifests/yaml_writer.h"
#include "reconciler/names.h"

namespace rollscale::cli {
namespace {

constexpr Duration kLoadingPoll{100};
constexpr int kMostLoadingPolls = 30;
// The operator writes status at any time, which fails a write that names the version before.
constexpr int kMostWrites = 3;

// Status changes the resourceVersion all the time, so an edit is told from a concurrent one by this.
std::string editionOf(const k8s::Field& autoscaler) {
  return autoscaler["metadata"]["uid"].text() + "/" + autoscaler["metadata"]["generation"].text();
}

// The form carries what it first showed, to tell a person's changes from someone else's.
void rebase(const k8s::Field& autoscaler, FormValues& values) {
  values["edition"] = editionOf(autoscaler);
  values["original"] = encodeForm(formOf(autoscaler.json()));
  values["otherMetrics"] = describeOtherMetrics(autoscaler.json());
}

// A row's number says nothing of which schedule it is, so schedules are merged only as a whole.
void mergeSchedules(const FormValues& original, const FormValues& theirs, FormValues& values,
                    Lines& changes) {
  const FormValues before = schedulesIn(original);
  const FormValues now = schedulesIn(theirs);
  if (now == before) return;
  if (schedulesIn(values) == before) {
    for (const auto& [key, text] : before) values.erase(key);
    for (const auto& [key, text] : now) values[key] = text;
  }
  changes.emplace_back(schedulesIn(values) == now ? "the schedules"
                                                  : "the schedules, all of which yours would replace");
}

// Takes over the other changes that the person has not made one of their own against, and describes them all.
Lines mergeConcurrentEdit(const k8s::Field& current, FormValues& values) {
  FormValues original = parseForm(values["original"]);
  FormValues theirs = formOf(current.json());
  Lines changes;
  for (const PolicySection& section : policySections(0)) {
    for (const PolicyField& field : section.fields) {
      const std::string& key = field.control.key;
      if (section.place == PolicySection::Place::Schedule || theirs[key] == original[key]) continue;
      if (values[key] == original[key]) values[key] = theirs[key];
      changes.push_back(fmt::format("{} under {} to \"{}\"{}", field.control.label, section.legend,
                                    theirs[key],
                                    values[key] == theirs[key] ? "" : ", which your value would replace"));
    }
  }
  mergeSchedules(original, theirs, values, changes);
  rebase(current, values);
  return changes;
}

Page formPage(const FormValues& values, const FormErrors& errors, const Html& preview = {},
              unsigned status = 200) {
  const bool existing = !valueOf(values, "edition").empty();
  const k8s::Key key{.ns = valueOf(values, "namespace"), .name = valueOf(values, "name")};
  Html hidden;
  for (const char* name : {"edition", "original", "otherMetrics"})
    hidden += html(R"(<input type="hidden" name="{}" value="{}">)", name, valueOf(values, name));
  Html actions = html(R"(<button name="action" value="preview">Preview</button>)");
  if (existing) {
    actions += html(
        R"(<button name="action" value="delete" data-confirm="Delete this Autoscaler? Its workload keeps its present size.">Delete</button><a href="{}">Pin or unpin</a>)",
        linkTo("pin", key));
  } else if (errors.contains("name") && status == 409) {
    actions += html(R"(<a href="{}">Edit the one that exists</a>)", linkTo("policy", key));
  }
  return dashboardPage(
      existing ? "Edit policy " + key.name : "New policy",
      html(
          R"({}{}<form method="post" action="policy">{}{}<p class="row">{}<a href="./">Cancel</a></p>{}</form>)",
          summarizeErrors(errors),
          existing
              ? html(
                    R"(<p class="soft">Whatever this form does not show, such as further metrics, steps and pools, is kept.</p>)")
              : Html(),
          hidden, renderPolicyFields(values, errors, existing), actions, preview),
      status);
}

class Submission : public std::enable_shared_from_this<Submission> {
 public:
  Submission(Fleet& fleet, FormValues values)
      : fleet_(fleet),
        cluster_(fleet.home().cluster),
        values_(withoutEmptySchedules(std::move(values))),
        key_{.ns = values_["namespace"], .name = values_["name"]} {}

  void start(const Reply& reply) {
    reply_ = withDeadline(cluster_.clock, reply, kPagePatience,
                          [self = shared_from_this()] { return self->overdue(); });
    read();
  }

 private:
  [[nodiscard]] bool isExisting() const { return !valueOf(values_, "edition").empty(); }

  void refuse(const FormErrors& errors, unsigned status) { reply_(formPage(values_, errors, {}, status)); }

  Page overdue() {
    const bool wasPreviewing = !yaml_.empty() && writes_ == 0;
    isOverdue_ = true;
    if (wasPreviewing) return previewPage(notice("Its metrics did not come in time, so that is not known."));
    return formPage(
        values_,
        {{"", writes_ == 0
                  ? "The cluster did not answer in time, and nothing was changed."
                  : "The cluster did not answer in time, so it is not known whether it was changed."}},
        {}, 504);
  }

  void read() {
    if (!isExisting()) {
      act(autoscalerWith({}, {}));
      return;
    }
    cluster_.api.send(
        {.path = names::autoscalers().object(key_)},
        [self = shared_from_this()](const k8s::Response& response) { self->onCurrent(response); });
  }

  void onCurrent(const k8s::Response& response) try {
    if (isOverdue_) return;
    if (response.notFound()) {
      onDeletedMeanwhile();
      return;
    }
    if (!response.ok()) throw k8s::InputError(response.problem());
    const k8s::ParsedJson current(response.body);
    if (editionOf(current.root()) != values_["edition"]) {
      const Lines changes = mergeConcurrentEdit(current.root(), values_);
      holdBack(
          fmt::format("Someone else has changed this policy since you opened it: {}. The form now has their "
                      "changes and yours.",
                      changes.empty() ? "in settings that this form does not show"
                                      : fmt::format("{}", fmt::join(changes, "; "))));
    }
    act(boost::json::value(current.root().json(), {}));
  } catch (const k8s::InputError& error) {
    refuse({{"", fmt::format("The policy cannot be read, so nothing was changed. {}", error.what())}}, 502);
  }

  void onDeletedMeanwhile() {
    if (values_["action"] == "delete") {
      reply_(redirectTo("./"));
      return;
    }
    values_["edition"] = values_["original"] = values_["otherMetrics"] = "";
    holdBack(
        "Someone else has deleted this policy since you opened it. Saving creates it again, with only what "
        "this form shows.");
    read();
  }

  // The person sees a new preview before anything is written.
  void holdBack(const std::string& why) {
    warning_ = why + (values_["action"] == "preview" ? "" : " Nothing was changed yet.");
    values_["action"] = "preview";
  }

  void act(const boost::json::value& current) {
    if (values_["action"] == "delete" && isExisting()) {
      const boost::json::object options{
          {"preconditions", {{"resourceVersion", std::to_string(k8s::decodeVersion(k8s::Field(current)))}}}};
      write({.method = k8s::Method::Delete,
             .path = names::autoscalers().object(key_),
             .body = boost::json::serialize(options)},
            "./");
      return;
    }
    FormErrors errors = checkPolicyForm(values_, current);
    if (!cluster_.scope().empty() && key_.ns != cluster_.scope())
      errors["namespace"] = "This dashboard was started for namespace " + cluster_.scope() + " only.";
    if (!errors.empty()) {
      if (!warning_.empty()) errors.try_emplace("", warning_);
      refuse(errors, 400);
      return;
    }
    wanted_ = applyForm(values_, current);
    record_ = std::make_shared<const AutoscalerRecord>(decodeAutoscaler(k8s::Field(wanted_)));
    yaml_ = k8s::formatYaml(
        autoscalerWith(portableMetadata(k8s::Field(wanted_)), wanted_.at("spec").as_object()));
    if (values_["action"] == "save" && values_.contains("previewed") && values_["previewed"] != fingerprint())
      holdBack("This is no longer what was previewed.");
    if (values_["action"] != "save") {
      preview();
      return;
    }
    write(
        {.method = isExisting() ? k8s::Method::Put : k8s::Method::Post,
         .path = isExisting() ? names::autoscalers().object(key_) : names::autoscalers().collection(key_.ns),
         .body = boost::json::serialize(wanted_)},
        workloadLink(workloadOf(*record_, record_->pools[0])));
  }

  [[nodiscard]] std::string fingerprint() const { return std::to_string(std::hash<std::string>()(yaml_)); }

  void write(k8s::Request request, std::string next) {
    ++writes_;
    cluster_.api.send(std::move(request),
                      [self = shared_from_this(), next = std::move(next)](const k8s::Response& response) {
                        self->onWritten(response, next);
                      });
  }

  void onWritten(const k8s::Response& response, const std::string& next) {
    if (response.conflict() && isExisting() && writes_ < kMostWrites) {
      read();
    } else if (!response.ok()) {
      refuse(errorsInRefusal(response, values_, wanted_), response.conflict() ? 409 : 502);
    } else {
      // The next page must not be older than what was just done.
      if (values_["action"] == "delete") {
        cluster_.autoscalers.store.erase(key_.ns, key_.name);
      } else {
        cluster_.autoscalers.absorb(response);
      }
      reply_(redirectTo(next));
    }
  }

  void preview() {
    timer_.reset();
    if (isLoading(fleet_, record_) && ++polls_ < kMostLoadingPolls) {
      timer_ = cluster_.clock.after(kLoadingPoll, [self = shared_from_this()] { self->preview(); });
      return;
    }
    gather(fleet_, record_, {}, [self = shared_from_this()](const Evidence& evidence) {
      const Reasoning reasoning = previewStep(self->fleet_, self->record_, evidence);
      self->reply_(self->previewPage(
          preformatted(explainAutoscaler(reasoning, stockAnswer(self->fleet_, reasoning, evidence)))));
    });
  }

  // Save is a part of the preview, and goes with it when a field is changed.
  [[nodiscard]] Page previewPage(const Html& decision) const {
    return formPage(
        values_, {},
        html(
            R"(<div id="preview" tabindex="-1">{}<div class="columns"><section><h2>What it would decide now</h2>{}</section><section><h2>YAML for Git</h2><pre>{}</pre></section></div>)"
            R"(<input type="hidden" name="previewed" value="{}"><button name="action" value="save">Save</button></div>)",
            warning_.empty() ? Html() : notice(warning_), decision, yaml_, fingerprint()),
        warning_.empty() ? 200 : 409);
  }

  Fleet& fleet_;
  Cluster& cluster_;
  FormValues values_;
  k8s::Key key_;
  Reply reply_;
  std::string warning_;
  boost::json::value wanted_;
  AutoscalerPointer record_;
  std::string yaml_;
  k8s::Handle timer_;
  int polls_ = 0;
  int writes_ = 0;
  bool isOverdue_ = false;  // the person has been told that nothing was changed
};

}  // namespace

void showPolicyForm(Fleet& fleet, FormValues query, const Reply& reply) {
  Cluster& cluster = fleet.home().cluster;
  if (query["name"].empty()) {
    reply(formPage({{"namespace", query["namespace"].empty() ? cluster.scope() : query["namespace"]},
                    {"name", query["target"]},
                    {"kind", query["kind"]},
                    {"target", query["target"]},
                    {"min", "1"},
                    {"max", "10"},
                    {"cpu", "70"}},
                   {}));
    return;
  }
  cluster.api.send({.path = names::autoscalers().object({.ns = query["namespace"], .name = query["name"]}),
                    .timeout = kPagePatience},
                   [reply](const k8s::Response& response) {
                     try {
                       if (!response.ok()) throw k8s::InputError(response.problem());
                       const k8s::ParsedJson autoscaler(response.body);
                       FormValues values = formOf(autoscaler.root().json());
                       rebase(autoscaler.root(), values);
                       reply(formPage(values, {}));
                     } catch (const k8s::InputError& error) {
                       reply(dashboardPage("Edit policy", notice(error.what()), 502));
                     }
                   });
}

void submitPolicyForm(Fleet& fleet, FormValues values, const Reply& reply) {
  std::make_shared<Submission>(fleet, std::move(values))->start(reply);
}

}  // namespace rollscale::cli
