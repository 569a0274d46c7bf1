#include "api/rpc/message.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/json_text.h"

namespace motord::api {
namespace {

bool is_valid_id(const Json& id) { return id.is_string() || id.is_number() || id.is_null(); }

// Empty if there is none.
std::string find_request_flaw(const Json& message) {
  if (!message.is_object()) {
    return R"(a request must be an object such as {"jsonrpc":"2.0","id":1,"method":"NAME"})";
  }
  for (const auto& [name, value] : message.get_ref<const Json::object_t&>()) {
    if (name == "id") {
      if (!is_valid_id(value)) {
        return R"("id" must be a string, a number or null)";
      }
    } else if (name == "params") {
      if (!value.is_structured()) {
        return R"("params" must be an object, or left out)";
      }
    } else if (name != "jsonrpc" && name != "method") {
      // Ignoring a misspelt "params" would run the method with its defaults.
      return fmt::format("unknown member {}; a request has jsonrpc, id, method and params",
                         quote(name));
    }
  }
  static const Json version = "2.0";
  if (!message.contains("jsonrpc") || message["jsonrpc"] != version) {
    return R"(a request must have "jsonrpc":"2.0")";
  }
  if (!message.contains("method") || !message["method"].is_string()) {
    return R"(a request must have a "method" that is a string)";
  }
  return {};
}

std::string wrap_response(const RequestId& id, std::string_view member, const Json& value) {
  return id ? fmt::format(R"({{"jsonrpc":"2.0","id":{},"{}":{}}})", *id, member, to_text(value))
            : std::string();
}

}  // namespace

std::optional<std::string> check_request(const Json& message) {
  const auto flaw = find_request_flaw(message);
  if (flaw.empty()) {
    return std::nullopt;
  }
  return error_response(request_id(message).value_or("null"), Error(kInvalidRequest, flaw));
}

RequestId request_id(const Json& request) {
  const auto id = request.find("id");
  return id != request.end() && is_valid_id(*id) ? RequestId(to_text(*id)) : std::nullopt;
}

std::string result_response(const RequestId& id, const Json& result) {
  return wrap_response(id, "result", result);
}

std::string error_response(const RequestId& id, const Error& error) {
  return wrap_response(id, "error", {{"code", error.code()}, {"message", error.what()}});
}

std::string error_response(const Error& error) { return error_response("null", error); }

}  // namespace motord::api
