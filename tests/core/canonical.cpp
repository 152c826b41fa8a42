#include <cmath>
#include <limits>
#include <string_view>

#include <hxai/core/canonical.hpp>
#include <hxai/json/fields.hpp>

#include "support/catch.hpp"
#include "support/property.hpp"

using namespace hxai;

TEST_CASE("what is signed is written as nlohmann/json writes it") {
  const auto text = rc::gen::map(
      rc::gen::container<std::vector<std::string>>(rc::gen::oneOf(
          rc::gen::map(rc::gen::inRange(0, 128),
                       [](int code) { return std::string(1, static_cast<char>(code)); }),
          rc::gen::element<std::string>("ø", "€", "\xF0\x9F\x94\x8C", "\"", "\\"))),
      [](const std::vector<std::string>& characters) { return join(characters, ""); });
  check_property([&](std::int64_t whole, bool flag) {
    const auto words = *rc::gen::container<std::vector<std::string>>(3, text);
    Parameters ours{
        {"whole", whole}, {"flag", flag}, {"words", words}, {"inner", Parameters{{"none", {}}}}};
    Json theirs{{"whole", whole}, {"flag", flag}, {"words", words}, {"inner", {{"none", nullptr}}}};
    for (const auto& word : words) {
      ours.set(word, word);
      theirs[word] = word;
    }
    RC_ASSERT(ours.json() == theirs.dump());
  });
}

TEST_CASE("text that is not UTF-8 cannot be signed") {
  const std::string text = GENERATE("\xFF", "\xC3", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80");
  CHECK_THROWS(Json(text).dump());
  CHECK_THROWS_AS(Canonical{text}, InputError);
}

TEST_CASE("a double is read as std::from_chars reads it") {
  CHECK(parse_number<double>("-1.5e3") == -1500);
  CHECK(parse_number<double>(".5") == 0.5);
  CHECK(parse_number<double>("5e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(parse_number<double>("-inf") == -HUGE_VAL);
  for (const char* text : {"", " 1", "1 ", "+1", "0x10", "1,5", "1e", "1e999", "1e-999", "-"})
    CHECK_FALSE(parse_number<double>(text));
  CHECK_FALSE(parse_number<double>(std::string_view{"1\0", 2}));
}
