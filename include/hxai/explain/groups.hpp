#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/json/parser.hpp>

namespace hxai {

struct NamedPlayers {
  std::vector<std::string> names;
  Players players;
};

using Groups = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// The groups in order, and then a player for each feature that is in none.
inline NamedPlayers group_features(const std::vector<std::string>& features,
                                   const Groups& groups = {}) {
  constexpr Eigen::Index none = -1;
  std::vector<Eigen::Index> player_of(features.size(), none);
  std::vector<std::string> names;
  for (const auto& [group, members] : groups) {
    for (const auto& member : members) {
      const auto feature =
          static_cast<std::size_t>(std::ranges::find(features, member) - features.begin());
      if (feature == features.size())
        throw InputError{"group " + quote(group) + " names the unknown feature " + quote(member)};
      if (std::exchange(player_of[feature], std::ssize(names)) != none)
        throw InputError{"feature " + quote(member) + " is grouped twice"};
    }
    names.push_back(group);
  }
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    if (player_of[feature] != none) continue;
    if (has_item(std::span{names}.first(groups.size()), features[feature])) {
      throw InputError{quote(features[feature]) +
                       " names a group, and a feature that is not in it"};
    }
    player_of[feature] = std::ssize(names);
    names.push_back(features[feature]);
  }
  const auto count = std::ssize(names);
  return {std::move(names), {std::move(player_of), count}};
}

/// From JSON such as {"oven": ["oven", "oven_lag"]}, in the order written.
inline Groups read_groups(const std::filesystem::path& path) {
  return at_place(printable(path.string()), [&] {
    std::vector<std::string> order;
    const Json document = parse_json(read_file(path, 1 << 24), &order);
    const JsonFields fields{document};
    Groups groups;
    for (const auto& name : order)
      groups.emplace_back(name, fields.get<std::vector<std::string>>(name));
    return groups;
  });
}

}  // namespace hxai
