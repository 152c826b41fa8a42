#pragma once
// Boxes, agreements, zones and studies. Meters, saved models and pilots have headers of their own.

#include <hxai/agreement/agreement_text.hpp>
#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/ica_accountant.hpp>
#include <hxai/agreement/querier.hpp>
#include <hxai/agreement/query_json.hpp>
#include <hxai/core/key_file.hpp>
#include <hxai/explain/exact_shap.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/study/evaluate.hpp>
#include <hxai/study/report.hpp>
#include <hxai/study/resample.hpp>
#include <hxai/study/town.hpp>
#include <hxai/zone/bulletin.hpp>
#include <hxai/zone/planner.hpp>
#include <hxai/zone/region.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/sizing.hpp>
#include <hxai/zone/split_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>
