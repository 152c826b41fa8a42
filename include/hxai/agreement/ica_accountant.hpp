#pragma once
// The path that users know.

#include <hxai/accountant/ica_accountant.hpp>
