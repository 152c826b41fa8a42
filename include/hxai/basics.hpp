#pragma once

// What a program needs for boxes and a zone under local trust, and a town to try them on. It has no
// JSON, and compiles sooner than <hxai/hxai.hpp>.

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/querier.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/study/town.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/zonal_aggregator.hpp>
