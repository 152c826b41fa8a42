// Any bytes are a model or an InputError, and a model can be explained.
#include <cstddef>
#include <cstdint>

#include <hxai/explain/model_file.hpp>
#include <hxai/explain/prepared_shap.hpp>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto model = hxai::parse_model({reinterpret_cast<const char*>(data), size},
                                         {.output = size % 8 == 0 ? 1 : 0})
                           .ensemble;
    if (model.features() > 100) return 0;
    const Eigen::MatrixXf rows = Eigen::Vector3f{0, 3, NAN}.replicate(1, model.features());
    const hxai::ShapOptions options{.interactions = size % 3 == 0};
    hxai::PreparedShap::interventional(model, rows, options).explain(rows);
    hxai::PreparedShap::path_dependent(model, options).explain(rows);
  } catch (const hxai::InputError&) {
    return 0;
  }
  return 0;
}
