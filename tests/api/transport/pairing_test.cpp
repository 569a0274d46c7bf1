#include "api/identity/pairing.h"

#include <rapidcheck.h>

#include "api/error.h"
#include "tests/api/support.h"

namespace motord::api {
namespace {

TEST(Pairing, ReadsWhatItWrites) {
  for (const char* host : {"bench.local", "192.0.2.7", "fe80::1%eth0"}) {
    for (const std::string& sha256 : {std::string(), std::string(64, 'a')}) {
      const Pairing pairing{host, 65535, "to-ken_1", sha256};
      EXPECT_EQ(parse_pairing(pairing_text(pairing)), pairing);
      EXPECT_EQ(parse_pairing("\xEF\xBB\xBF " + pairing_text(pairing) + "\r\n"), pairing);
    }
  }
}

TEST(Pairing, NamesTheFlawButNotTheToken) {
  for (const auto& flawed : {std::pair{"", "motord://"},
                             {"motord://bench:1", "token"},
                             {"motord://SECRET@bench", "port"},
                             {"motord://SECRET@bench:65536", "port"},
                             {"motord://SECRET@:1", "host"},
                             {"motord://SECRET@[%eth0]:1", "host"},
                             {"motord://SECRET@bench:1?sha256=", "64 hex"},
                             {"motord://SECRET@bench:1?sha", "sha256"}}) {
    const auto message = thrown_message<BadInput>([&] { parse_pairing(flawed.first); });
    EXPECT_THAT(message, HasSubstr(flawed.second));
    EXPECT_THAT(message, testing::Not(HasSubstr("SECRET")));
  }
}

TEST(Pairing, AnEditedStringIsRefusedOrStillPinned) {
  EXPECT_TRUE(rc::check([](char letter) {
    std::string text = pairing_text({"bench", 7310, "token", std::string(64, '0')});
    text[*rc::gen::inRange<std::size_t>(0, text.size())] = letter;
    Pairing pairing;
    try {
      pairing = parse_pairing(text);
    } catch (const BadInput&) {
      return;
    }
    RC_ASSERT(pairing.sha256.size() == 64U);
    RC_ASSERT(parse_pairing(pairing_text(pairing)) == pairing);
  }));
}

}  // namespace
}  // namespace motord::api
