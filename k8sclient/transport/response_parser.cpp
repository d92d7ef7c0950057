#include "k8sclient/transport/response_parser.h"

#include <charconv>

#include <boost/beast/http/basic_parser.hpp>

namespace rollscale::k8s {

namespace http = boost::beast::http;

class ResponseParser::Parser final : public http::basic_parser<false> {
 public:
  Parser(OnData data, std::size_t largestBody) : data_(std::move(data)), largestBody_(largestBody) {
    constexpr std::uint32_t kMaxResponseHeaderBytes = 65536;
    header_limit(kMaxResponseHeaderBytes);
    body_limit(std::numeric_limits<std::uint64_t>::max());
    eager(true);
  }

  Response take() { return std::move(response_); }

 private:
  using Error = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_response_impl(int status, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    response_.status = status;
  }

  void on_field_impl(http::field name, Text /*text*/, Text value, Error& /*error*/) override {
    std::uint16_t seconds = 0;
    if (name == http::field::retry_after &&
        std::from_chars(value.begin(), value.end(), seconds).ec == std::errc()) {
      response_.retryAfter = std::chrono::seconds(seconds);
    }
  }

  void on_header_impl(Error& /*error*/) override {
    if (data_ && response_.ok()) data_({});
  }

  std::size_t on_body_impl(Text bytes, Error& error) override {
    if (data_ && response_.ok()) {
      data_(std::string_view(bytes.data(), bytes.size()));
    } else if (response_.body.size() + bytes.size() > largestBody_) {
      error = http::error::body_limit;
    } else {
      response_.body.append(bytes.data(), bytes.size());
    }
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }

  void on_request_impl(http::verb /*verb*/, Text /*method*/, Text /*target*/, int /*version*/,
                       Error& /*error*/) override {}

  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  OnData data_;
  std::size_t largestBody_;
  Response response_;
};

ResponseParser::ResponseParser(OnData data, bool headOnly, std::size_t largestBody)
    : parser_(std::make_unique<Parser>(std::move(data), largestBody)), largestBody_(largestBody) {
  parser_->skip(headOnly);
}

ResponseParser::~ResponseParser() = default;

std::string ResponseParser::feed(std::string_view bytes) {
  constexpr std::size_t kMaxUnparsed = 1U << 20U;
  if (!unparsed_.empty()) bytes = unparsed_.append(bytes);
  boost::beast::error_code error;
  while (!bytes.empty() && !error && !parser_->is_done()) {
    bytes.remove_prefix(parser_->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error));
  }
  unparsed_ = std::string(bytes);
  if (unparsed_.size() > kMaxUnparsed) return "a chunk header is too long";
  if (error == http::error::body_limit)
    return std::string(kReplyTooLarge) + " of " + std::to_string(largestBody_ >> 20U) + " MiB";
  return error && error != http::error::need_more ? error.message() : "";
}

std::string ResponseParser::feedEnd() {
  boost::beast::error_code error = http::error::partial_message;
  if (parser_->got_some()) parser_->put_eof(error);
  return error ? "the connection was closed" : "";
}

bool ResponseParser::done() const {
  return parser_->is_done();
}

bool ResponseParser::keepAlive() const {
  return parser_->keep_alive() && unparsed_.empty();
}

Response ResponseParser::take() {
  return parser_->take();
}

}  // namespace rollscale::k8s
