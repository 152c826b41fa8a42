#pragma once

// The path that users know.

#include <hxai/ledger/statement.hpp>
