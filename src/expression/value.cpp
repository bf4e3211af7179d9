#include "src/expression/value.hpp"
