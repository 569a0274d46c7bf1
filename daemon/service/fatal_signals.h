#pragma once

#include "hw/motor.h"

namespace motord {

// While it lives, the usual fatal signals cut the drive first; the guardian covers the rest.
// An uncaught exception ends in one of them.
class CutOnFatalSignal {
 public:
  explicit CutOnFatalSignal(hw::Motor& motor);
  CutOnFatalSignal(const CutOnFatalSignal&) = delete;
  CutOnFatalSignal& operator=(const CutOnFatalSignal&) = delete;
  ~CutOnFatalSignal();
};

}  // namespace motord
