#include "tests/cluster/browser.h"

#include <unistd.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/auth/base64.h"
#include "k8sclient/manifests/files.h"
#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

constexpr int kMostTabs = 150;

std::string scriptString(const std::string& text) {
  return boost::json::serialize(boost::json::string_view(text));
}

}  // namespace

Browser::Browser() {
  mustRun({"mkfifo", folder_ / "commands", folder_ / "replies"});
  Arguments command{"sh",
                    "-c",
                    R"(exec chromium --user-data-dir="$0/profile" "$@" 3<"$0/commands" 4>"$0/replies")",
                    folder_ / "",
                    "--headless",
                    "--remote-debugging-pipe",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  process_ = std::make_unique<Process>(command);
  commands_.open(folder_ / "commands");
  replies_.open(folder_ / "replies");
  const std::string tab = at(call("Target.createTarget", {{"url", "about:blank"}}), "/result/targetId");
  session_ = at(call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}}), "/result/sessionId");
  call("Page.enable");
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
}

// It exits when its pipe closes, and takes its helpers with it.
Browser::~Browser() {
  commands_.close();
  replies_.ignore(std::numeric_limits<std::streamsize>::max());
}

int Browser::send(const std::string& method, boost::json::object parameters) {
  boost::json::object message{{"id", ++lastId_}, {"method", method}, {"params", std::move(parameters)}};
  if (!session_.empty()) message["sessionId"] = session_;
  commands_ << boost::json::serialize(message) << '\0' << std::flush;
  return lastId_;
}

boost::json::value Browser::call(const std::string& method, boost::json::object parameters) {
  const std::string id = std::to_string(send(method, std::move(parameters)));
  for (std::string text; std::getline(replies_, text, '\0');) {
    boost::json::value message = boost::json::parse(text);
    if (at(message, "/id") == id) return message;
    if (at(message, "/method") == "Page.javascriptDialogOpening")
      send("Page.handleJavaScriptDialog", {{"accept", true}});
  }
  throw std::runtime_error("Chromium has gone: " + process_->log());
}

void Browser::open(const std::string& url) {
  call("Page.navigate", {{"url", url}});
  shows("");
}

std::string Browser::evaluate(const std::string& expression) {
  return at(call("Runtime.evaluate", {{"expression", expression}, {"awaitPromise", true}}),
            "/result/result/value");
}

bool Browser::shows(const std::string& text) {
  return eventually([&] {
    return evaluate("document.readyState == 'complete' && document.body.innerText.includes(" +
                    scriptString(text) + ")") == "true";
  });
}

void Browser::press(const std::string& key, int code, const std::string& text) {
  for (const char* type : {"keyDown", "keyUp"})
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", code}, {"text", text}});
}

bool Browser::tabTo(const std::string& selector) {
  for (int tabs = 0; tabs < kMostTabs; ++tabs) {
    press("Tab", 9, "");
    if (evaluate("document.activeElement.matches(" + scriptString(selector) + ")") == "true") return true;
  }
  return false;
}

void Browser::type(const std::string& text) {
  for (const char each : text) press({each}, each == '\b' ? 8 : 0, each == '\b' ? "" : std::string{each});
}

std::string Browser::inspectAtBothWidths(const std::string& name) {
  std::string misfits;
  for (const int width : {390, 1280}) {
    setWidth(width);
    if (evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth") != "true")
      misfits += std::to_string(width) + " ";
    if (const std::string folder = k8s::environment("ROLLSCALE_SCREENSHOTS"); !folder.empty())
      photograph(fmt::format("{}/{}-{}.png", folder, name, width));
  }
  return misfits;
}

void Browser::setWidth(int pixels) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", pixels}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

void Browser::photograph(const std::string& path) {
  const std::string picture =
      at(call("Page.captureScreenshot", {{"captureBeyondViewport", true}}), "/result/data");
  std::ofstream(path, std::ios::binary) << k8s::decodeBase64(picture).value_or("");
}

}  // namespace rollscale::testing
