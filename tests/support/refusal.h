#pragma once

#include <string>

#include "api/error.h"

namespace motord::testing {

// The message with which the task refuses its input; empty if it does not.
template <class Refusal = api::BadInput, class Task>
std::string refusal_of(Task task) {
  try {
    task();
  } catch (const Refusal& error) {
    return error.what();
  }
  return {};
}

}  // namespace motord::testing
