#include "k8sclient/transport/tls_session.h"

#include <boost/asio/error.hpp>
#include <boost/asio/ssl/error.hpp>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "k8sclient/auth/endpoint.h"

namespace rollscale::k8s {

TlsSession::TlsSession(SSL_CTX* context, int socket, std::string serverName)
    : ssl_(SSL_new(context), SSL_free) {
  SSL* ssl = ssl_.get();
  if (!ssl) throw std::bad_alloc();
  SSL_set_connect_state(ssl);
  SSL_set_bio(ssl, BIO_new_socket(socket, BIO_NOCLOSE), BIO_new(BIO_s_mem()));
  SSL_set_read_ahead(ssl, 1);
  SSL_set_mode(ssl, SSL_MODE_RELEASE_BUFFERS);
  // HTTP's own framing shows whether a reply was cut short.
  SSL_set_options(ssl, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
  if (isIpAddress(serverName)) {
    X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), serverName.c_str());
  } else {
    SSL_ctrl(ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, serverName.data());
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    SSL_set1_host(ssl, serverName.c_str());
  }
}

TlsSession::Error TlsSession::handshake() {
  ERR_clear_error();
  return errorOf(SSL_do_handshake(ssl_.get()));
}

std::size_t TlsSession::read(std::span<char> block, Error& error) {
  ERR_clear_error();
  std::size_t size = 0;
  error = errorOf(SSL_read_ex(ssl_.get(), block.data(), block.size(), &size));
  return size;
}

std::string TlsSession::encrypt(std::string_view bytes) {
  // Writing to memory cannot fall short, and a session that has failed says so at the next read.
  std::size_t size = 0;
  if (!bytes.empty()) SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &size);
  BIO* outbox = SSL_get_wbio(ssl_.get());
  std::string records(BIO_ctrl_pending(outbox), '\0');
  BIO_read_ex(outbox, records.data(), records.size(), &size);
  return records;
}

std::string TlsSession::distrust() const {
  const long result = SSL_get_verify_result(ssl_.get());
  if (result == X509_V_OK || SSL_get_verify_mode(ssl_.get()) == SSL_VERIFY_NONE) return {};
  return X509_verify_cert_error_string(result);
}

TlsSession::Error TlsSession::errorOf(int result) const {
  const int systemError = errno;
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_NONE: return {};
    case SSL_ERROR_WANT_READ: return boost::asio::error::would_block;
    case SSL_ERROR_ZERO_RETURN: return boost::asio::error::eof;
    case SSL_ERROR_SYSCALL: return {systemError == 0 ? EIO : systemError, boost::system::system_category()};
    default:
      return {static_cast<int>(std::max(ERR_get_error(), 1UL)), boost::asio::error::get_ssl_category()};
  }
}

}  // namespace rollscale::k8s
