// The benchmark's simulated warehouse, in metres from the outer corner of its walls.
//
//   site cells WIDTH HEIGHT RESOLUTION SEED    writes its cells as a PGM image
//   site search WIDTH HEIGHT RESOLUTION SEED   answers each line "COUNT X Y X Y ..." with the
//                                              textbook search's "X Y THETA CPU_MILLISECONDS"
#include "core/sim/world.h"
#include "tests/bench/textbook.h"
#include "tests/support/contexts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Cartographer asks a global match for a mean probability of 0.6, on a scale from 0.1 to 0.9.
constexpr double THRESHOLD = UINT8_MAX * (0.6 - 0.1) / (0.9 - 0.1);

static void write_cells(const Grid *grid) {
    static const uint8_t greys[RELOCD_CELL_STATE_COUNT] = {[RELOCD_CELL_UNKNOWN] = 205,
                                                           [RELOCD_CELL_FREE] = 254};
    printf("P5\n%d %d\n255\n", grid->width, grid->height);
    for (int row = grid->height - 1; row >= 0; row--)
        for (int column = 0; column < grid->width; column++)
            putchar_unlocked(
                greys[grid->cells[(size_t)row * (size_t)grid->width + (size_t)column]]);
}

static Status answer(const Textbook *textbook, char *line) {
    constexpr size_t MAX_POINT_COUNT = 4096;
    size_t count = strtoul(line, &line, 10);
    if (count > MAX_POINT_COUNT)
        return RELOCD_TOO_LARGE;
    Point *points = calloc(MAX_POINT_COUNT, sizeof *points);
    if (!points)
        return RELOCD_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) {
        points[i].x = strtod(line, &line);
        points[i].y = strtod(line, &line);
    }
    // Only the search is on the clock.
    count = textbook_thin(points, count);
    TextbookMatch match;
    const clock_t start = clock();
    const Status status =
        textbook_search(textbook, points, count, (int)(THRESHOLD * (double)count), &match);
    printf("%f %f %f %f\n", match.score ? match.pose.x : NAN, match.pose.y, match.pose.theta,
           1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    fflush(stdout);
    free(points);
    return status;
}

static Status answer_all(const Grid *grid) {
    Textbook textbook;
    Status status = textbook_prepare(grid, &textbook);
    char *line = nullptr;
    size_t capacity = 0;
    while (status == RELOCD_OK && getline(&line, &capacity, stdin) > 0)
        status = answer(&textbook, line);
    free(line);
    textbook_free(&textbook);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fputs("usage: site cells|search WIDTH HEIGHT RESOLUTION SEED\n", stderr);
        return EXIT_FAILURE;
    }
    const double resolution = strtod(argv[4], nullptr);
    const double walls = 2 * resolution;
    Grid grid;
    Status status = sim_warehouse(TEST_CONTEXT, strtod(argv[2], nullptr) - walls,
                                  strtod(argv[3], nullptr) - walls, resolution,
                                  strtoull(argv[5], nullptr, 10), &grid);
    if (status != RELOCD_OK)
        return EXIT_FAILURE;
    if (strcmp(argv[1], "cells") == 0)
        write_cells(&grid);
    else
        status = answer_all(&grid);
    relocd_grid_free(&grid);
    return status == RELOCD_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
