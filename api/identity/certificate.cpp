#include "api/identity/certificate.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <stdexcept>

#include "api/identity/address.h"

namespace motord::api {
namespace {

using Bits256 = std::array<unsigned char, 32>;
using OwnedBio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using OwnedKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using OwnedCertificate = std::unique_ptr<X509, decltype(&X509_free)>;

void require_openssl(bool done, std::string_view job) {
  if (!done) throw std::runtime_error(fmt::format("OpenSSL cannot {}", job));
}

std::string hex_of(const Bits256& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

OwnedBio reader_of(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

std::string take_text(BIO* buffer) {
  std::string text(BIO_ctrl_pending(buffer), '\0');
  BIO_read(buffer, text.data(), static_cast<int>(text.size()));
  return text;
}

OwnedCertificate read_certificate(std::string_view pem) {
  return {PEM_read_bio_X509(reader_of(pem).get(), nullptr, nullptr, nullptr), X509_free};
}

bool add_extension(X509* certificate, int kind, const std::string& value) {
  const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()), X509_EXTENSION_free);
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

// A browser that is told to trust the certificate looks for these, and ignores the common name.
std::string alternative_names() {
  const std::string name = host_for_others("");
  const bool is_plain = std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.';
  });
  return (is_plain ? "DNS:" + name + "," : "") + "DNS:localhost,IP:127.0.0.1,IP:::1";
}

}  // namespace

TlsIdentity make_tls_identity() {
  const OwnedKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const OwnedCertificate owned(X509_new(), X509_free);
  const OwnedBio pem(BIO_new(BIO_s_mem()), BIO_free);
  require_openssl(key && owned && pem, "make a key");
  X509* certificate = owned.get();
  X509_NAME* name = X509_get_subject_name(certificate);
  // Browsers refuse two certificates with the same issuer and serial number.
  const std::string common_name = "motord " + make_secret().substr(0, 16);
  const auto* name_bytes = reinterpret_cast<const unsigned char*>(common_name.c_str());
  require_openssl(
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
          ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") == 1 &&
          ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
          X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, name_bytes, -1, -1, 0) == 1 &&
          X509_set_issuer_name(certificate, name) == 1 &&
          X509_set_pubkey(certificate, key.get()) == 1 &&
          add_extension(certificate, NID_subject_alt_name, alternative_names()) &&
          add_extension(certificate, NID_ext_key_usage, "serverAuth") &&
          X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
          PEM_write_bio_X509(pem.get(), certificate) == 1,
      "make a certificate");
  TlsIdentity identity{.certificate_pem = take_text(pem.get())};
  require_openssl(
      PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1,
      "write a key");
  identity.key_pem = take_text(pem.get());
  return identity;
}

bool is_usable(const TlsIdentity& identity) {
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  const OwnedCertificate certificate = read_certificate(identity.certificate_pem);
  const OwnedKey key(
      PEM_read_bio_PrivateKey(reader_of(identity.key_pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free);
  const bool usable =
      certificate && key && X509_check_private_key(certificate.get(), key.get()) == 1;
  ERR_clear_error();
  return usable;
}

std::string fingerprint(const x509_st* certificate) {
  Bits256 digest{};
  require_openssl(
      certificate != nullptr && X509_digest(certificate, EVP_sha256(), digest.data(), nullptr) == 1,
      "read the certificate");
  return hex_of(digest);
}

std::string fingerprint_of_pem(std::string_view certificate_pem) {
  return fingerprint(read_certificate(certificate_pem).get());
}

std::string make_secret() {
  Bits256 bits{};
  require_openssl(RAND_bytes(bits.data(), static_cast<int>(bits.size())) == 1, "make a secret");
  return hex_of(bits);
}

bool secrets_match(std::string_view given, std::string_view known) {
  return given.size() == known.size() &&
         CRYPTO_memcmp(given.data(), known.data(), known.size()) == 0;
}

}  // namespace motord::api
