#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <hxai/agreement/query.hpp>
#include <hxai/core/categories.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/bound.hpp>

namespace hxai {

/// What the values that answer a query stand for. Boxes and aggregators each work it out from
/// public facts, and its digest in a release shows that they agree.
class Layout {
 public:
  /// The label for the categories that a query does not name.
  static constexpr std::string_view rest = "(rest)";

  /// Throws InputError if the query does not fit the zone's categories.
  Layout(const Categories& categories, const Query& query) {
    for (const auto& name : query.request().named_categories()) {
      static_cast<void>(categories.index_of(name));
    }
    if (is_by_time(query.question())) {
      label_times(granularity_of(query.question()));
    } else {
      label_players(categories, query.scope());
    }
    describe_values(query);
    digest_ = digest_of("hxai.labels.1", join(labels_, "\n"));

    bound_ = unit_ == "share" ? Bound::shares(labels_.size())
                              : Bound::capped(labels_.size(), query.request().radius());
    if (!query.scope().allotments.empty()) bound_ = bound_.allotted(query.scope().allotments);
  }

  const std::vector<std::string>& labels() const { return labels_; }
  /// For a query that is not by time of day.
  std::size_t label_of(std::size_t player) const { return label_of_player_.at(player); }
  const Bound& bound() const { return bound_; }
  const Digest& digest() const { return digest_; }
  const std::string& quantity() const { return quantity_; }
  const std::string& unit() const { return unit_; }

  friend bool operator==(const Layout&, const Layout&) = default;

 private:
  void label_times(std::chrono::minutes step) {
    for (std::chrono::minutes start{0}; start < whole_day; start += step) {
      labels_.push_back(format_time_of_day(start));
    }
  }

  void label_players(const Categories& categories, const Scope& scope) {
    labels_ = scope.categories.empty() ? categories.names() : scope.categories;
    label_of_player_.assign(categories.size(), labels_.size());
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      label_of_player_[categories.index_of(labels_[label])] = label;
    }
    if (labels_.size() < categories.size()) labels_.emplace_back(rest);
    for (const auto& player : context_players(scope.model)) {
      if (categories.contains(player))
        throw InputError{quote(player) + " is both a category and a context"};
      label_of_player_.push_back(labels_.size());
      labels_.push_back(player);
    }
  }

  void describe_values(const Query& query) {
    const ModelKind model = kind_of(query.scope().model);
    const std::string target = model == ModelKind::forecast ? "forecast load" : to_string(model);
    const std::string excess = target + " above a household's own average";
    unit_ = model == ModelKind::cost ? "money/h" : "kW";
    if (const auto* drivers = std::get_if<Drivers>(&query.question())) {
      quantity_ = excess + ", " + to_string(drivers->window);
    } else if (const auto* appliance = std::get_if<Appliance>(&query.question())) {
      quantity_ = excess + " due to " + appliance->category + ", by time of day";
    } else {
      unit_ = "share";
      quantity_ = query.kind() == QueryKind::profile
                      ? "share of a household's " + target + ", by time of day"
                      : "share in the variation of a household's " + target;
    }
  }

  std::vector<std::string> labels_;
  std::vector<std::size_t> label_of_player_;
  Bound bound_ = Bound::shares(0);
  Digest digest_;
  std::string quantity_;
  std::string unit_;
};

}  // namespace hxai
