#pragma once
// Opt-in: needs Abseil. Link hxai::pilot.
// A household's "mqtt" in a zone file.

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <hxai/json/fields.hpp>
#include <hxai/meter/table/channels.hpp>
#include <hxai/net/home_feed.hpp>

namespace hxai::pilot::detail {

inline net::HomeTopic topic_from(const Json& json) {
  const Json object = json.is_string() ? Json{{"topic", json}} : json;
  const JsonFields fields{object, {"topic", "field", "time", "online"}};
  net::HomeTopic topic{fields.get<std::string>("topic"), fields.find<std::string>("field"),
                       fields.find<std::string>("time"), fields.find<std::string>("online")};
  topic.check();
  return topic;
}

/// Its topics are named as the columns in `settings`, which gives their units and kinds.
inline net::HomeFeed feed_from(const Json& json, const std::filesystem::path& folder,
                               const meter::Settings& settings) {
  const JsonFields fields{
      json, {"broker", "tls", "ca_file", "username", "password_file", "store", "topics"}};
  const auto path = [&](const char* key) {
    return fields.has(key) ? std::optional{folder / fields.get<std::string>(key)} : std::nullopt;
  };
  net::HomeFeed feed{
      .broker = fields.read(
          "broker", [](const Json& text) { return net::Broker::parse(text.get<std::string>()); }),
      .password_file = path("password_file"),
      .store =
          {(folder / fields.get<std::string>("store") / "").parent_path(),  // with no last slash

           {},
           settings.resampling,
           *settings.default_time_zone},
      .topics = {},
      .device_clock = settings.time_zone.value_or(*settings.default_time_zone)};
  feed.broker.ca_file = path("ca_file");
  feed.broker.username = fields.find<std::string>("username");
  feed.broker.allows_plain = !fields.find<bool>("tls").value_or(true);
  if (feed.password_file && !feed.broker.username)
    throw InputError{R"(a "password_file" needs a "username")"};

  std::vector<meter::Candidate> candidates;
  for (const auto& [name, topic] : fields.get<std::map<std::string, Json>>("topics")) {
    feed.topics.push_back(at_place(quote(name), [&] { return topic_from(topic); }));
    candidates.push_back({name, name, true});
  }
  if (candidates.empty()) throw InputError{R"("topics" names none)"};
  meter::Notes none;
  for (const auto& channel : meter::ChannelChooser{settings}.choose(candidates, none)) {
    if (!channel) {
      throw InputError{"no column, total or context is called " +
                       quote(candidates[feed.store.channels.size()].name)};
    }
    feed.store.channels.push_back({channel->name, channel->unit,
                                   channel->kind.value_or(meter::kind_of_state(channel->unit))});
  }
  feed.store.check();
  return feed;
}

/// Silence on a topic may be a steady load or a dead device, and a stored step never changes. So a
/// power needs a topic that tells which, unless the household has said how long a value lasts.
inline void check_silence_is_clear(const net::HomeFeed& feed) {
  for (std::size_t at = 0; const meter::Channel& channel : feed.store.channels) {
    if (feed.topics[at++].online || !channel.unit || channel.kind != meter::Kind::held) continue;
    throw InputError{
        quote(channel.name) +
        R"( would count as on after its device has died. Give its topic an "online", )"
        R"(or the household a "longest_gap" that is longer than its devices are silent)"};
  }
}

/// Takes the feed's channels out of what a household's files must hold.
inline void leave_to(const net::HomeFeed& feed, meter::Settings& settings, bool has_files) {
  const auto is_live = [&](const std::string& name) { return feed.has(name); };
  std::erase_if(settings.columns, is_live);
  std::erase_if(settings.context, is_live);
  std::erase_if(settings.units, [&](const auto& entry) { return is_live(entry.first); });
  std::erase_if(settings.kinds, [&](const auto& entry) { return is_live(entry.first); });
  if (settings.columns.empty()) settings.columns = settings.context;  // none would mean all
  if (has_files && settings.columns.empty())
    throw InputError{R"(every column has a topic, so nothing would be read from its "file")"};
  if (!has_files && !settings.columns.empty())
    throw InputError{quote(settings.columns.front()) + R"( has neither a topic nor a "file")"};
}

}  // namespace hxai::pilot::detail
