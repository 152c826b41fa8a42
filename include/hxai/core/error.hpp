#pragma once

#include <stdexcept>
#include <string>

#include <hxai/core/floating_point.hpp>

namespace hxai {

/// The caller's input is wrong. The message names the cause and the place; nothing was charged.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A ledger or key store is missing, damaged or cannot be written. Nothing was released.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The readings do not hold what a question needs. Like them, it is private.
class NoData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `read`, and puts `place` in front of the message of an InputError that it throws.
template <class Read>
decltype(auto) at_place(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (InputError& error) {
    error = InputError{place + ": " + error.what()};  // so that it keeps its own type
    throw;
  }
}

}  // namespace hxai
