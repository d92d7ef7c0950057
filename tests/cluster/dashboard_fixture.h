#pragma once

#include "tests/cluster/browser.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {

class Dashboard : public ClusterTest {
 protected:
  void SetUp() override {
    if (findProgram("chromium").empty()) return missing("chromium");
    ClusterTest::SetUp();
    if (!IsSkipped()) browser = std::make_unique<Browser>();
  }

  void open(const std::string& kubeconfig = plane().kubeconfig(),
            const std::string& address = "127.0.0.1:0") {
    process.reset();
    process = std::make_unique<Process>(Arguments{
        buildPath("rollscale"), "dashboard", "--kubeconfig=" + kubeconfig, "-n", ns, "--listen=" + address});
    ASSERT_TRUE(eventually([&] { return process->log().ends_with("/\n"); })) << process->log();
    url = process->log().substr(0, process->log().size() - 1);
  }

  // Opens a page, and waits for this text.
  ::testing::AssertionResult visit(const std::string& link, const std::string& text) {
    browser->open(url + link + (link.find('?') == std::string::npos ? "" : "&namespace=" + ns));
    return shows(text);
  }
  ::testing::AssertionResult shows(const std::string& text) {
    if (browser->shows(text)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "it never showed \"" << text << "\", but:\n" << browser->text();
  }
  // By keyboard.
  ::testing::AssertionResult activate(const std::string& selector, const std::string& outcome) {
    if (!browser->tabTo(selector)) return ::testing::AssertionFailure() << "Tab never reached " << selector;
    browser->pressEnter();
    return shows(outcome);
  }
  void fill(std::initializer_list<std::pair<std::string, std::string>> fields) {
    for (const auto& [name, text] : fields) {
      ASSERT_TRUE(browser->tabTo("[name=" + name + "]")) << name;
      browser->type(text.empty() ? "\b" : text);
    }
  }
  std::string look(const std::string& name) {
    EXPECT_EQ(browser->inspectAtBothWidths(name), "") << name;
    return browser->text();
  }

  std::unique_ptr<Process> process;
  std::unique_ptr<Browser> browser;
  std::string url;
};

}  // namespace rollscale::testing
