#include "core/map/ray_cast.h"

// Distances are between centres of cells, and a ray may be half a diagonal from each.
constexpr double DIAGONAL_CELLS = 1.45;
constexpr double EPSILON_CELLS = 1e-6; // past the edge of a cell

// Sphere tracing: steps by the distance to the nearest wall, and cell by cell when one is close.
Interval cast_ray(const DistanceField *distance_field, Point from, Point direction, double limit) {
    const Point stride = {1 / max_double(fabs(direction.x), 1e-12),
                          1 / max_double(fabs(direction.y), 1e-12)};
    Interval wall = {limit, limit};
    for (double range = 0; range < limit;) {
        const Point position = {from.x + 0.5 + range * direction.x,
                                from.y + 0.5 + range * direction.y};
        if (!(position.x >= 0 && position.y >= 0 && position.x < distance_field->width &&
              position.y < distance_field->height))
            break;
        const int column = (int)position.x;
        const int row = (int)position.y;
        const double distance = distance_field->distances[row * distance_field->width + column] *
                                (1.0 / DISTANCE_STEPS_PER_CELL);
        if (distance == 0)
            wall.low = min_double(wall.low, range);
        else if (distance > DIAGONAL_CELLS && wall.low < limit)
            return (Interval){wall.low, range};
        const double to_edge = min_double(fabs(column + (direction.x >= 0) - position.x) * stride.x,
                                          fabs(row + (direction.y >= 0) - position.y) * stride.y);
        range += max_double(distance - DIAGONAL_CELLS, to_edge + EPSILON_CELLS);
    }
    return wall;
}
