#pragma once
// The path that users know. Opt-in: needs SQLite. Link hxai::sqlite.

#include <hxai/ledger/sqlite_ledger.hpp>
