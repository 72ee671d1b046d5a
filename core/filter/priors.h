// The filter's prior odds, as natural logarithms.
#pragma once

// Of a given pose, where the perception fits there and elsewhere equally: 50 to 1.
constexpr double GIVEN_POSE_LOG_ODDS = 3.9;
// Likewise, of a tracked pose after a break in the scans, which may be only a bump or a crowd.
constexpr double SCAN_BREAK_LOG_ODDS = 8;
// Of a component against one unlisted pose: at most, and after the map has changed.
constexpr double MAX_PRIOR_LOG_ODDS = 12;
constexpr double CHANGED_MAP_LOG_ODDS = 1;
// Of a kidnapping to one pose, and of a slip, that left no break in the scans.
constexpr double KIDNAP_LOG_ODDS = -20;
constexpr double SLIP_LOG_ODDS = -3;
// Of a fault of odometry, at each perception.
constexpr double ODOMETRY_FAULT_LOG_ODDS = -4;
// Of a long step of odometry after which the scans are unchanged, as among regular racks.
constexpr double CONTRADICTED_STEP_LOG_ODDS = 1;
// One odd scan, as from a tilted scanner, may fit elsewhere far better. So it gives a new component
// at most these odds against a tracked one, which make the belief ambiguous.
constexpr double MAX_NEW_COMPONENT_LOG_ODDS = -1.5;
// Of a pose that started outside the given region, and of one that is not on a free cell.
constexpr double OUTSIDE_REGION_LOG_ODDS = -8;
constexpr double OUTSIDE_FREE_SPACE_LOG_ODDS = -3;
// Of being on the map: at most, and for a robot that a search has already failed to find.
constexpr double MAX_ON_MAP_LOG_ODDS = 9;
constexpr double LOST_ON_MAP_LOG_ODDS = -5;

// Below 1, so that evidence can reduce it.
constexpr double MAX_UNLISTED_PROBABILITY = 0.99;
