// The maps that `relocd --examples` starts with. examples/localize.json is a scan in the warehouse.
#pragma once

#include "api/maps/cache.h"

// Stores each example map whose id `store` has never contained.
StoreStatus store_example_maps(Store *store, MapCache *cache);
