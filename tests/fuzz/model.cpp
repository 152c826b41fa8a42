// Any bytes are a model or an InputError, and a model can be explained.
#include <cstddef>
#include <cstdint>

#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/xgboost_model.hpp>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto model = hxai::parse_xgboost({reinterpret_cast<const char*>(data), size}).ensemble;
    if (model.features() > 100) return 0;
    const Eigen::MatrixXf rows = Eigen::Vector3f{0, 3, NAN}.replicate(1, model.features());
    hxai::PreparedShap::interventional(model, rows).explain(rows);
    hxai::PreparedShap::path_dependent(model).explain(rows);
  } catch (const hxai::InputError&) {
    return 0;
  }
  return 0;
}
