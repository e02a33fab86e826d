// Turns a C++ function into a JavaScript one that checks each argument against the parameter's type.
#pragma once

#include <napi.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <variant>

#include "poller.h"

namespace pilfer::binding {

// Text, or a negative result.
using Text = std::variant<std::string, int64_t>;

struct Reports {
  Report* data;
  int capacity;
};

template <typename Integer>
bool readInteger(napi_env env, napi_value value, Integer& out, double limit) {
  double number;
  if (napi_get_value_double(env, value, &number) != napi_ok) return false;
  if (!(std::fabs(number) <= limit) || number != std::trunc(number)) return false;
  out = static_cast<Integer>(number);
  return true;
}

inline bool readArray(napi_env env, napi_value value, napi_typedarray_type expected, void*& data, size_t& length) {
  napi_typedarray_type type;
  return napi_get_typedarray_info(env, value, &type, &length, &data, nullptr, nullptr) == napi_ok && type == expected;
}

inline bool read(Napi::Value value, int& out) {
  return readInteger(value.Env(), value, out, std::numeric_limits<int>::max());
}

inline bool read(Napi::Value value, int64_t& out) { return readInteger(value.Env(), value, out, 0x1p53); }

inline bool read(Napi::Value value, bool& out) { return napi_get_value_bool(value.Env(), value, &out) == napi_ok; }

inline bool read(Napi::Value value, std::string& out) {
  if (!value.IsString()) return false;
  out = value.As<Napi::String>();
  return true;
}

inline bool read(Napi::Value value, Napi::Function& out) {
  if (!value.IsFunction()) return false;
  out = value.As<Napi::Function>();
  return true;
}

inline bool read(Napi::Value value, io::Bytes& out) {
  void* data;
  if (!readArray(value.Env(), value, napi_uint8_array, data, out.size)) return false;
  out.data = static_cast<char*>(data);
  return true;
}

// There must be room for one event and one notice.
inline bool read(Napi::Value value, Reports& out) {
  void* data;
  size_t length;
  if (!readArray(value.Env(), value, napi_float64_array, data, length) || length < 4) return false;
  out = {static_cast<Report*>(data), static_cast<int>(std::min<size_t>(length / 2, 2 * kMaxEvents))};
  return true;
}

inline Napi::Value write(Napi::Env env, int64_t result) { return Napi::Number::New(env, static_cast<double>(result)); }

inline Napi::Value write(Napi::Env env, const Text& text) {
  if (const auto* result = std::get_if<int64_t>(&text)) return write(env, *result);
  return Napi::String::New(env, *std::get_if<std::string>(&text));
}

template <typename Result, typename... Parameters>
napi_value call(const Napi::CallbackInfo& info, Result (*function)(Parameters...)) {
  std::tuple<std::decay_t<Parameters>...> arguments;
  size_t position = 0;
  if (std::apply([&](auto&... argument) { return (read(info[position++], argument) && ...); }, arguments)) {
    return write(info.Env(), std::apply(function, arguments));
  }
  // Napi::Error would abort the process if this thread were being terminated.
  const auto message = "Argument " + std::to_string(position) + " of a call to Pilfer's addon has the wrong type";
  napi_throw_type_error(info.Env(), "ERR_INVALID_ARG_TYPE", message.c_str());
  return nullptr;
}

template <auto function>
napi_property_descriptor method(const char* name) {
  const auto callback = [](napi_env env, napi_callback_info info) { return call({env, info}, function); };
  return {name, nullptr, callback, nullptr, nullptr, nullptr, napi_enumerable, nullptr};
}

}  // namespace pilfer::binding
