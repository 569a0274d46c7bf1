#include "tests/bench/programs/speed_estimate/linuxcnc_encoder.h"

#include <dlfcn.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <stdexcept>

namespace {

union Pin {
  double real;
  bool bit;
};

std::map<std::string, Pin, std::less<>> hal_pins;
std::map<std::string, std::function<void(long)>, std::less<>> hal_functions;

int add_pin(Pin** address, const char* format, va_list arguments) {
  std::array<char, 100> name{};
  std::vsnprintf(name.data(), name.size(), format, arguments);
  *address = &hal_pins[name.data()];
  return 0;
}

}  // namespace

// The part of LinuxCNC's HAL that the component calls.
extern "C" {

int hal_init(const char* /*name*/) { return 1; }
int hal_ready(int /*component*/) { return 0; }
int hal_exit(int /*component*/) { return 0; }
void* hal_malloc(long size) { return std::calloc(size, 1); }

int hal_export_funct(const char* name, void (*function)(void*, long), void* state, int /*uses_fp*/,
                     int /*reentrant*/, int /*component*/) {
  hal_functions[name] = [=](long period_ns) { function(state, period_ns); };
  return 0;
}

int hal_pin_bit_newf(int /*direction*/, Pin** address, int /*component*/, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = add_pin(address, format, arguments);
  va_end(arguments);
  return result;
}
[[gnu::alias("hal_pin_bit_newf")]] int hal_pin_s32_newf(int, Pin**, int, const char*, ...);
[[gnu::alias("hal_pin_bit_newf")]] int hal_pin_float_newf(int, Pin**, int, const char*, ...);

int rtapi_snprintf(char* into, unsigned long size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(into, size, format, arguments);
  va_end(arguments);
  return length;
}
int rtapi_get_msg_level() { return 0; }
int rtapi_set_msg_level(int /*level*/) { return 0; }
void rtapi_print_msg(int /*level*/, const char* /*format*/, ...) {}
}

namespace motord {

LinuxCncEncoder::LinuxCncEncoder(const std::string& module, double counts_per_rev,
                                 std::int64_t base_period_ns)
    : base_period_ns_(base_period_ns) {
  void* library = dlopen(module.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto start = reinterpret_cast<int (*)()>(dlsym(library, "rtapi_app_main"));
  if (start == nullptr || start() != 0) throw std::runtime_error(module + " did not start");
  hal_pins.at("encoder.0.position-scale").real = counts_per_rev / 60;
  hal_pins.at("encoder.0.x4-mode").bit = true;
}

double LinuxCncEncoder::rpm_at(std::int64_t now_ns, std::span<const hw::Edge> edges) {
  const std::int64_t servo_period_ns = now_ns - sampled_ns_;
  const auto& update_counters = hal_functions.at("encoder.update-counters");
  auto edge = edges.begin();
  while (sampled_ns_ < now_ns) {
    sampled_ns_ += base_period_ns_;
    for (; edge != edges.end() && edge->time_ns <= sampled_ns_; ++edge) {
      hal_pins.at(edge->line == hw::Line::kA ? "encoder.0.phase-A" : "encoder.0.phase-B").bit =
          edge->level;
    }
    update_counters(base_period_ns_);
  }
  hal_functions.at("encoder.capture-position")(servo_period_ns);
  return hal_pins.at("encoder.0.velocity").real;
}

}  // namespace motord
