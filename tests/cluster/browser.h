#pragma once

#include <fstream>
#include <memory>
#include <string>

#include <boost/json/value.hpp>

#include "tests/support/process.h"

namespace rollscale::testing {

// One tab of headless Chromium, driven through its DevTools pipe. It has a keyboard and no mouse.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::string& url);
  // The value of a JavaScript expression, as text. A promise is awaited.
  std::string evaluate(const std::string& expression);
  std::string document() { return evaluate("document.documentElement.outerHTML"); }
  std::string text() { return evaluate("document.body.innerText"); }
  // Waits until the loaded page has this text.
  bool shows(const std::string& text);

  // Presses Tab until an element that matches the selector has the focus. Returns false if none gets it.
  bool tabTo(const std::string& selector);
  void type(const std::string& text);
  void pressEnter() { press("Enter", 13, "\r"); }

  // Returns the widths, of a phone and a desktop, that the page does not fit. ROLLSCALE_SCREENSHOTS names a
  // folder for pictures.
  std::string inspectAtBothWidths(const std::string& name);

 private:
  void setWidth(int pixels);
  void photograph(const std::string& path);
  void press(const std::string& key, int code, const std::string& text);
  int send(const std::string& method, boost::json::object parameters);
  boost::json::value call(const std::string& method, boost::json::object parameters = {});

  Folder folder_;
  std::unique_ptr<Process> process_;
  std::ofstream commands_;
  std::ifstream replies_;
  std::string session_;
  int lastId_ = 0;
};

}  // namespace rollscale::testing
