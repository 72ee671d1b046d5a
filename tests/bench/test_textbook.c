#include "core/sim/world.h"
#include "tests/bench/textbook.h"
#include "tests/support/contexts.h"
#include "tests/support/unit.h"

#include <stdlib.h>

constexpr int POINTS = 8;

static int score_at(const Textbook *textbook, const Point *points, Pose pose) {
    int score = 0;
    for (size_t i = 0; i < POINTS; i++) {
        const Point end = pose_apply(pose, points[i]);
        score += textbook_cell_score(textbook, (int)floor(end.x / textbook->resolution),
                                     (int)floor(end.y / textbook->resolution));
    }
    return score;
}

static int brute_force(const Textbook *textbook, const Point *points) {
    const int headings = textbook_headings(textbook, points, POINTS);
    int best = 0;
    for (int heading = 0; heading < headings; heading++) {
        for (int row = 0; row < textbook->height; row++) {
            for (int column = 0; column < textbook->width; column++) {
                const Pose pose = {(column + 0.5) * textbook->resolution,
                                   (row + 0.5) * textbook->resolution, heading * TAU / headings};
                const int score = score_at(textbook, points, pose);
                best = score > best ? score : best;
            }
        }
    }
    return best;
}

// Points that fit nowhere well leave many near ties, which a wrong bound would decide wrongly.
static void the_search_finds_what_brute_force_finds(void **) {
    Random random = random_seeded(1);
    for (uint64_t seed = 0; seed < 6; seed++) {
        Grid grid;
        Textbook textbook;
        assert_ok(sim_warehouse(TEST_CONTEXT, 18, 7, 0.25, seed, &grid));
        assert_ok(textbook_prepare(&grid, &textbook));
        Point points[POINTS];
        for (size_t i = 0; i < POINTS; i++)
            points[i] = (Point){random_between(&random, -3, 3), random_between(&random, -3, 3)};
        const int best = brute_force(&textbook, points);
        TextbookMatch match;
        assert_ok(textbook_search(&textbook, points, POINTS, 0, &match));
        assert_int_equal(match.score, best);
        assert_int_equal(score_at(&textbook, points, match.pose), best);
        assert_ok(textbook_search(&textbook, points, POINTS, best, &match));
        assert_int_equal(match.score, 0);
        textbook_free(&textbook);
        relocd_grid_free(&grid);
    }
}

static void thinning_leaves_about_a_hundred_points_all_along_a_wall(void **) {
    enum { DENSE = 1000 };
    Point points[DENSE];
    for (int i = 0; i < DENSE; i++)
        points[i] = (Point){0.02 * i, 1};
    const size_t kept = textbook_thin(points, DENSE);
    assert_in_range(kept, 100, 112);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < kept; i++)
        bounds_include(&bounds, points[i]);
    assert_compare(interval_length(bounds.x), >, 19.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_finds_what_brute_force_finds),
        cmocka_unit_test(thinning_leaves_about_a_hundred_points_all_along_a_wall),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
