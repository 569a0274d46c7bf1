#pragma once

#include <string>

#include "daemon/tick/report.h"

namespace motord {

// Why an autotune that has ended did not pass.
inline std::string autotune_refusal(const Report& report) {
  switch (report.autotune.outcome) {
    case AutotuneOutcome::kTimedOut:
      return "its timeout_s lapsed, since the client that started it did not renew it in time";
    case AutotuneOutcome::kDesignLate:
      return "fitting the model took too long";
    case AutotuneOutcome::kChattered:
      return "the new gains made the motor oscillate; check for backlash or a springy coupling to "
             "a heavy load";
    case AutotuneOutcome::kTrackedBadly:
      return "the motor did not follow the reference under the new gains; check its load and the "
             "duty and current limits";
    case AutotuneOutcome::kAborted:
    case AutotuneOutcome::kPassed:
      break;
  }
  if (report.fault == Fault::kNone) return "it was stopped";
  const FaultText& text = describe(report.fault);
  return "the motor faulted with " + std::string(text.code) + ". " + std::string(text.message) +
         " " + std::string(text.remedy);
}

}  // namespace motord
