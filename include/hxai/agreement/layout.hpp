#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <hxai/agreement/query.hpp>
#include <hxai/core/categories.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/bound.hpp>

namespace hxai {

/// The caps that sizing chooses from: 4 W to 128 kW, and more for money, as currencies differ.
inline std::vector<double> doubling_caps(const Model& model) {
  const bool is_money = kind_of(model) == ModelKind::cost;
  std::vector<double> caps;
  for (int power = is_money ? -10 : -8; power <= (is_money ? 13 : 7); ++power) {
    caps.push_back(std::ldexp(1, power));
  }
  return caps;
}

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
    bound_ = has_cap(query.question()) ? Bound::capped(labels_.size(), query.request().radius())
                                       : Bound::shares(labels_.size());
    if (query.request().is_sorted_by_name()) bound_ = bound_.sorted_by(labels_);
    if (!query.scope().allotments.empty()) bound_ = bound_.allotted(query.scope().allotments);
    std::vector<std::string> by_slot = labels_;
    for (std::size_t label = 0; label < labels_.size(); ++label)
      by_slot[bound_.slot(label)] = labels_[label];
    if (query.scope().sizes_for) {
      // The labels that it replaces stay in the digest, so a box that would not fit pays nothing.
      label_caps(query.request());
      by_slot.insert(by_slot.end(), labels_.begin(), labels_.end());
    }
    digest_ = digest_of("hxai.labels.2", join(by_slot, "\n"));
    earlier_digest_ = digest_of("hxai.labels.1", join(labels_, "\n"));
  }

  /// Steps as they are laid out now. In format 1 they went in the labels' order, with no flags.
  /// Throws InputError if there are too many or too few.
  std::vector<std::int64_t> current(std::span<const std::int64_t> steps, bool is_earlier) const {
    if (steps.size() != (is_earlier ? bound_.clipped_slot() : bound_.width())) {
      throw InputError{"the number of values does not fit the query"};
    }
    std::vector<std::int64_t> laid_out(bound_.width());
    for (std::size_t at = 0; at < steps.size(); ++at) {
      laid_out[is_earlier && at < labels_.size() ? bound_.slot(at) : at] = steps[at];
    }
    return laid_out;
  }

  const std::vector<std::string>& labels() const { return labels_; }
  /// For a query that is not by time of day.
  std::size_t label_of(std::size_t player) const { return label_of_player_.at(player); }
  const Bound& bound() const { return bound_; }
  const Digest& digest() const { return digest_; }
  /// In format 1.
  const Digest& earlier_digest() const { return earlier_digest_; }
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

  void label_caps(const Request& request) {
    auto radii = doubling_caps(request.scope.model);
    const std::size_t inputs = std::exchange(labels_, {}).size();
    for (double& radius : radii) {
      labels_.push_back(shortest(radius));
      radius *= request.radius() / cap_of(request.question);
    }
    bound_ = Bound::histogram(inputs, std::move(radii));
    quantity_ = "share of households by the cap, in " + unit_ + ", that holds their " + quantity_;
    unit_ = "share";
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
  Digest earlier_digest_;
  std::string quantity_;
  std::string unit_;
};

/// Whether a release, share or sum with that query id and those labels was made in format 1. Throws
/// InputError if it does not answer the query.
inline bool is_earlier_answer(const Query& query, const Layout& layout, const Digest& id,
                              const Digest& labels, std::string_view what) {
  const bool is_earlier = id == query.earlier_id();
  if (!is_earlier && id != query.id()) throw InputError{concat(what, " answers another query")};
  if (labels != (is_earlier ? layout.earlier_digest() : layout.digest())) {
    throw InputError{concat(what, " is for another list of categories")};
  }
  return is_earlier;
}

}  // namespace hxai
