// Fails each allocation in turn. AddressSanitizer finds what that leaks.
#include "tests/allocation/fault_injection.h"
#include "tests/filter/tracking.h"
#include "tests/support/contexts.h"

typedef struct {
    Robot robot;
    Belief belief;
} Fixture;

typedef Status (*Change)(const Fixture *fixture, int variant, Belief *next);

static Status create(const Fixture *fixture, int kind, Belief *next) {
    const Context context = relocd_get_default_context();
    BeliefConfig config = relocd_get_default_belief_config();
    config.max_particles = 200;
    const BeliefStart start = {.type = (relocd_start_type)kind,
                               .pose = fixture->robot.truth,
                               .region = relocd_get_unbounded_region(),
                               .perception = &fixture->robot.perception,
                               .particles = relocd_belief_get_particles(&fixture->belief),
                               .seed = 1};
    return belief_create(&config, fixture->robot.map, &start, &context, next, &(BeliefReport){});
}

enum { ONLY_MOVING, BY_REJECTION, WITH_A_SEARCH, UPDATES };

static Status update(const Fixture *fixture, int variant, Belief *next) {
    const Context context = relocd_get_default_context();
    const BeliefUpdate asked = {
        .delta = &(Pose){variant == BY_REJECTION ? 0.01 : 4, 0, 0},
        .perception = variant != ONLY_MOVING ? &fixture->robot.perception : nullptr,
        .method = variant == BY_REJECTION ? RELOCD_UPDATE_REJECTION : RELOCD_UPDATE_IMPORTANCE};
    return belief_update(&fixture->belief, fixture->robot.map, &asked, &context, next,
                         &(BeliefReport){});
}

enum { CHANGING_MAP, RESAMPLING, TRANSFORMING, EDITS };

static Status edit(const Fixture *fixture, int variant, Belief *next) {
    if (variant == CHANGING_MAP)
        return belief_change_map(TEST_CONTEXT, &fixture->belief, fixture->robot.map, false, next);
    return variant == RESAMPLING
               ? belief_resample(TEST_CONTEXT, &fixture->belief, 10, next)
               : belief_transform(TEST_CONTEXT, &fixture->belief, (Pose){1, 2, 3}, next);
}

static void sweep(const Fixture *fixture, Change change, int variants) {
    for (int variant = 0; variant < variants; variant++) {
        bool failed = true;
        // Late allocations repeat the early ones, so the stride may grow.
        for (long nth = 1; failed; nth += 1 + nth / 16) {
            Belief next;
            fault_injection_begin(nth);
            const Status status = change(fixture, variant, &next);
            failed = fault_injection_end();
            // The C library's sort makes do without its allocation.
            assert_true(status == RELOCD_OK || (failed && status == RELOCD_OUT_OF_MEMORY));
            assert_int_equal(next.particles.count > 0, status == RELOCD_OK);
            if (status == RELOCD_OK)
                belief_free(&next);
        }
    }
}

static void a_failed_allocation_leaves_nothing_behind(void **) {
    Map *map = create_room_map(3, 2);
    Fixture fixture;
    robot_init(&fixture.robot, map, 1);
    fixture.belief = create_robot_belief(&fixture.robot);
    robot_perceive(&fixture.robot);
    sweep(&fixture, create, RELOCD_START_PARTICLES + 1);
    sweep(&fixture, update, UPDATES);
    sweep(&fixture, edit, EDITS);
    belief_free(&fixture.belief);
    relocd_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
