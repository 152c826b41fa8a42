#include <string>

#include <hxai/core/categories.hpp>
#include <hxai/core/key_file.hpp>
#include <hxai/json/fields.hpp>
#include <hxai/json/parser.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace hxai;

TEST_CASE("categories are distinct and printable") {
  CHECK(Categories{"Kühlschrank, \"groß\"", "=1+1"}.index_of("=1+1") == 1);
  CHECK_THROWS_WITH((Categories{"oven", "oven"}), mentions("twice"));
  CHECK_THROWS_WITH(Categories{"\x1b[2J"}, mentions("\"?[2J\""));
  CHECK_THROWS_AS(Categories{"\xC2\x9B"}, InputError);
  CHECK_THROWS_WITH(Categories{"oven"}.index_of("sauna"), mentions("sauna"));
}

TEST_CASE("JSON is read strictly") {
  CHECK(parse_json("\xEF\xBB\xBF{\"a\": 1 /* one */}") == Json{{"a", 1}});
  CHECK_THROWS_WITH(parse_json(R"({"a": {"b": 1, "b": 2}})"), mentions("\"b\" is repeated"));
  CHECK_THROWS_WITH(parse_json("{\n\"a\": 1,\n}"), mentions("line 3"));
  CHECK_THROWS_WITH(parse_json(std::string(1'000'000, '[')), mentions("nested"));

  const Json object{{"count", 1.5}, {"name", 3}};
  CHECK_THROWS_WITH((JsonFields{object, {"count"}}), mentions("unknown key \"name\""));
  const JsonFields fields{object, {"count", "name", "size"}};
  CHECK_THROWS_WITH(fields.get<int>("count"), mentions("whole number"));
  CHECK_THROWS_WITH(fields.get<std::string>("name"), mentions("\"name\": type must be string"));
  CHECK_THROWS_WITH(fields.get<int>("size"), mentions("\"size\" is missing"));
}

TEST_CASE("keys and hashes match published values") {
  // RFC 8032, section 7.1, test 1.
  const std::string secret = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
  const auto key = SigningKey::from_secret_hex(secret);
  CHECK(key.public_key().hex() ==
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  CHECK(key.secret_hex() == secret);
  // printf 'a\nb' | b2sum -l 256
  CHECK(digest_of("a", "b").hex() ==
        "988752c3f530a9eb435d32e601ee72385d5d50f2dd26235807d17fbb69ace717");
  CHECK(verify(key.public_key(), digest_of("a", "b"), key.sign(digest_of("a", "b"))));
  CHECK_FALSE(verify(key.public_key(), digest_of("c", "b"), key.sign(digest_of("a", "b"))));
}

TEST_CASE("a key file is made once, for its owner alone, and gives the same key back") {
  const Scratch folder;
  const auto key = hxai::create_key(folder / "key");
  CHECK(hxai::open_key(folder / "key").public_key() == key.public_key());
  CHECK(std::filesystem::status(folder / "key").permissions() == std::filesystem::perms{0600});
  CHECK_THROWS_AS(hxai::create_key(folder / "key"), hxai::StorageError);
  CHECK_THROWS_WITH(hxai::open_key(folder.write("other", "hello\n")), mentions("64 hex digits"));
}
