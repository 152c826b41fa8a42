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
