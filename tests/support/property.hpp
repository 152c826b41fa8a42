#pragma once

#include <sstream>
#include <utility>

#include <rapidcheck.h>

#include "support/catch.hpp"

/// RapidCheck with a fixed seed, so that a failure repeats.
template <class Property>
void check_property(Property property, int cases = 100) {
  rc::detail::TestParams params;
  params.seed = 2610;
  params.maxSuccess = cases;
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  INFO(message.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}
