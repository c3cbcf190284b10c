#include "embedding/scenarios.h"

#define SCENARIO(name, traits) {#name, name, traits},
const scenario scenarios[] = {FOR_EACH_SCENARIO(SCENARIO)};
const int scenario_count = COUNT(scenarios);
