#include "cli/dashboard/policy_page.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "cli/convert/conversion.h"
#include "cli/explain/autoscaler_explanation.h"
#include "k8sclient/manifests/yaml_writer.h"
#include "reconciler/names.h"

namespace rollscale::cli {
namespace {

constexpr Duration kLoadingPoll{100};
constexpr int kMostLoadingPolls = 30;

// Status changes the resourceVersion all the time, so an edit is told from a concurrent one by this.
std::string editionOf(const k8s::Field& autoscaler) {
  return autoscaler["metadata"]["uid"].text() + "/" + autoscaler["metadata"]["generation"].text();
}

Page formPage(FormValues values, const Html& above, const Html& preview = {}, unsigned status = 200) {
  const bool existing = !values["edition"].empty();
  Html buttons = html(R"(<button name="action" value="preview">Preview</button>)");
  if (!preview.text.empty()) buttons += html(R"(<button name="action" value="save">Save</button>)");
  if (existing) buttons += html(R"(<button name="action" value="delete" formnovalidate>Delete</button>)");
  return dashboardPage(
      existing ? "Edit policy " + values["name"] : "New policy",
      html(
          R"({}<form method="post" action="policy#preview"><input type="hidden" name="edition" value="{}">{}{}<div class="row">{}</div></form>)",
          above, values["edition"], renderFields(values, existing), preview, buttons),
      status);
}

class Submission : public std::enable_shared_from_this<Submission> {
 public:
  Submission(Fleet& fleet, FormValues values, Reply reply)
      : fleet_(fleet),
        cluster_(fleet.home().cluster),
        values_(std::move(values)),
        reply_(std::move(reply)),
        key_{.ns = values_["namespace"], .name = values_["name"]} {}

  void start() {
    if (key_.ns.empty() || key_.name.empty()) {
      refuse("Give the policy a namespace and a name.", 400);
    } else if (!cluster_.scope().empty() && key_.ns != cluster_.scope()) {
      refuse("This dashboard was started for namespace " + cluster_.scope() + " only.", 400);
    } else if (values_["edition"].empty()) {
      act(autoscalerWith({}, {}));
    } else {
      cluster_.api.send(
          {.path = names::autoscalers().object(key_)},
          [self = shared_from_this()](const k8s::Response& response) { self->onCurrent(response); });
    }
  }

 private:
  void refuse(const std::string& why, unsigned status) {
    reply_(formPage(values_, html(R"(<div id="preview">{}</div>)", notice(why)), {}, status));
  }

  void onCurrent(const k8s::Response& response) {
    try {
      if (!response.ok()) throw k8s::InputError(response.problem());
      const k8s::ParsedJson current(response.body);
      if (editionOf(current.root()) == values_["edition"]) {
        act(boost::json::value(current.root().json(), {}));
      } else {
        refuse(
            "Someone else has changed this policy since you opened it, so nothing was saved. Open it again "
            "to see their change.",
            409);
      }
    } catch (const k8s::InputError& error) {
      refuse(error.what(), 502);
    }
  }

  void act(boost::json::value autoscaler) {
    const bool existing = !values_["edition"].empty();
    if (values_["action"] == "delete" && existing) {
      const boost::json::object options{
          {"preconditions",
           {{"resourceVersion", std::to_string(k8s::decodeVersion(k8s::Field(autoscaler)))}}}};
      write({.method = k8s::Method::Delete,
             .path = names::autoscalers().object(key_),
             .body = boost::json::serialize(options)},
            "./");
      return;
    }
    try {
      applyForm(values_, autoscaler);
      record_ = std::make_shared<const AutoscalerRecord>(decodeAutoscaler(k8s::Field(autoscaler)));
      if (record_->fault) throw k8s::FieldError(*record_->fault);
      yaml_ = k8s::formatYaml(
          autoscalerWith(portableMetadata(k8s::Field(autoscaler)), autoscaler.at("spec").as_object()));
    } catch (const k8s::InputError& error) {
      refuse(error.what(), 400);
      return;
    }
    if (values_["action"] == "save") {
      write({.method = existing ? k8s::Method::Put : k8s::Method::Post,
             .path = existing ? names::autoscalers().object(key_) : names::autoscalers().collection(key_.ns),
             .body = boost::json::serialize(autoscaler)},
            workloadLink(workloadOf(*record_, record_->pools[0])) + "#");
    } else {
      preview();
    }
  }

  void write(k8s::Request request, const std::string& next) {
    const bool deleting = request.method == k8s::Method::Delete;
    cluster_.api.send(
        std::move(request), [self = shared_from_this(), next, deleting](const k8s::Response& response) {
          if (!response.ok()) {
            self->refuse("Nothing was saved. " + response.problem(), response.conflict() ? 409 : 502);
            return;
          }
          // The next page must not be older than what was just done.
          if (deleting) {
            self->cluster_.autoscalers.store.erase(self->key_.ns, self->key_.name);
          } else {
            self->cluster_.autoscalers.absorb(response);
          }
          self->reply_(redirectTo(next));
        });
  }

  void preview() {
    timer_.reset();
    if (isLoading(fleet_, record_) && ++polls_ < kMostLoadingPolls) {
      timer_ = cluster_.clock.after(kLoadingPoll, [self = shared_from_this()] { self->preview(); });
      return;
    }
    gather(fleet_, record_, {},
           [self = shared_from_this()](const Evidence& evidence) { self->showPreview(evidence); });
  }

  void showPreview(const Evidence& evidence) {
    const Reasoning reasoning = previewStep(fleet_, record_, evidence);
    reply_(formPage(
        values_, {},
        html(
            R"(<div id="preview" class="columns"><section><h2>What it would decide now</h2>{}</section><section><h2>YAML for Git</h2><pre>{}</pre></section></div>)",
            preformatted(explainAutoscaler(reasoning, stockAnswer(fleet_, reasoning, evidence))), yaml_)));
  }

  Fleet& fleet_;
  Cluster& cluster_;
  FormValues values_;
  Reply reply_;
  k8s::Key key_;
  AutoscalerPointer record_;
  std::string yaml_;
  k8s::Handle timer_;
  int polls_ = 0;
};

}  // namespace

void showPolicyForm(Fleet& fleet, FormValues query, const Reply& reply) {
  Cluster& cluster = fleet.home().cluster;
  if (query["name"].empty()) {
    const std::string ns = query["namespace"].empty() ? cluster.scope() : query["namespace"];
    reply(formPage({{"namespace", ns},
                    {"name", query["target"]},
                    {"target", query["target"]},
                    {"min", "1"},
                    {"max", "10"},
                    {"cpu", "70"}},
                   {}));
    return;
  }
  cluster.api.send(
      {.path = names::autoscalers().object({.ns = query["namespace"], .name = query["name"]})},
      [reply](const k8s::Response& response) {
        try {
          if (!response.ok()) throw k8s::InputError(response.problem());
          const k8s::ParsedJson autoscaler(response.body);
          FormValues values = formOf(autoscaler.root().json());
          values["edition"] = editionOf(autoscaler.root());
          reply(formPage(
              values,
              html(
                  R"(<p class="soft">Whatever this form does not show, such as other metrics, further steps and pools, is kept.</p>)")));
        } catch (const k8s::InputError& error) {
          reply(dashboardPage("Edit policy", notice(error.what()), 502));
        }
      });
}

void submitPolicyForm(Fleet& fleet, FormValues values, const Reply& reply) {
  std::make_shared<Submission>(fleet, std::move(values), reply)->start();
}

}  // namespace rollscale::cli
