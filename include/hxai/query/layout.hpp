#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/categories.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/query/query.hpp>

namespace hxai {

/// The caps that sizing chooses from.
inline std::vector<double> doubling_caps(const Model& model) {
  std::vector<double> caps;
  for (auto [power, last] = model.facts().cap_powers; power <= last; ++power) {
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

  /// The first label, where the others are what a model adds to its average.
  static constexpr std::string_view usual = "usual";

  /// Throws InputError if the query does not fit the zone's categories.
  HXAI_INLINE Layout(const Categories& categories, const Query& query) {
    const Question& question = query.question();
    const ModelFacts& model = query.scope().model.facts();
    if (const auto unknown = query.request().unknown_part())
      throw InputError{"the " + *unknown + " is not known here"};
    for (const auto& name : query.request().named_categories())
      static_cast<void>(categories.index_of(name));
    if (!model.category.empty()) static_cast<void>(categories.index_of(model.category));
    for (const auto& player : model.players) {
      if (model.has_categories && categories.contains(player))
        throw InputError{quote(player) + " is both a category and a context"};
    }
    labels_ = question.facts().labels;
    if (question.is_by_time()) label_times(question.facts().granularity);
    if (question.is_by_player()) label_players(categories, query.scope());
    if (question.is_by_player() && question.facts().values == Values::parts_of_target &&
        !model.is_sum)
      label_usual();
    quantity_ = question.quantity(model);
    bound_ = question.facts().values == Values::vote_each ? Bound::votes(labels_.size())
                                                          : Bound::shares(labels_.size());
    if (question.has_cap()) {
      bound_ = Bound::capped(labels_.size(), query.request().radius());
      unit_ = question.facts().unit.empty() ? model.unit : question.facts().unit;
    }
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
    bound_ = bound_.in(query.scope().mechanism.ball());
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
  /// Each player of a question by player, with the position of its label.
  const std::vector<std::pair<std::string, std::size_t>>& players() const { return players_; }
  bool has_usual() const { return has_usual_; }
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
    const ModelFacts& model = scope.model.facts();
    if (model.has_categories) {
      labels_ = scope.categories.empty() ? categories.names() : scope.categories;
      for (const auto& name : categories.names())
        players_.emplace_back(name, std::ranges::find(labels_, name) - labels_.begin());
      if (labels_.size() < categories.size()) labels_.emplace_back(rest);
    }
    for (const auto& player : model.players) {
      players_.emplace_back(player, labels_.size());
      labels_.push_back(player);
    }
    if (labels_.empty()) throw InputError{"the model has no player"};
  }

  void label_usual() {
    if (has_item(labels_, usual))
      throw InputError{"no category or player may be called " + quote(usual) + " here"};
    labels_.emplace(labels_.begin(), usual);
    for (auto& [player, label] : players_) ++label;
    has_usual_ = true;
  }

  void label_caps(const Request& request) {
    auto radii = doubling_caps(request.scope.model);
    const std::size_t inputs = std::exchange(labels_, {}).size();
    for (double& radius : radii) {
      labels_.push_back(shortest(radius));
      radius *= request.radius() / request.question.cap;
    }
    bound_ = Bound::histogram(inputs, std::move(radii));
    quantity_ = "share of households by the cap, in " + unit_ + ", that holds their " + quantity_;
    unit_ = "share";
  }

  std::vector<std::string> labels_;
  std::vector<std::pair<std::string, std::size_t>> players_;
  bool has_usual_ = false;
  Bound bound_ = Bound::shares(0);
  Digest digest_;
  Digest earlier_digest_;
  std::string quantity_;
  std::string unit_ = "share";
};

/// An answer's values stand for other things than the query's.
class OtherCategories : public InputError {
 public:
  using InputError::InputError;
};

/// Whether a release, share or sum with that query id and those labels was made in format 1. Throws
/// InputError if it does not answer the query.
inline bool is_earlier_answer(const Query& query, const Layout& layout, const Digest& id,
                              const Digest& labels, std::string_view what) {
  const bool is_earlier = id == query.earlier_id();
  if (!is_earlier && id != query.id()) throw InputError{concat(what, " answers another query")};
  if (labels != (is_earlier ? layout.earlier_digest() : layout.digest())) {
    throw OtherCategories{concat(what, " is for another list of categories")};
  }
  return is_earlier;
}

}  // namespace hxai
