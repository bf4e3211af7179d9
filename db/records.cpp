#include "db/records.hpp"
