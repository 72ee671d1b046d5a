#include "tests/support/reference_loss.h"

#include <stdlib.h>

ReferenceTerm make_reference_term(RobustLoss loss, double residual) {
    return (ReferenceTerm){residual > 0 ? loss.steepness * square(residual) : 0, loss.miss_cost,
                           loss.onset_cost};
}

double enumerate_labellings(const ReferenceTerm *terms, size_t count) {
    double min_cost = INFINITY;
    for (uint64_t misses = 0; misses < UINT64_C(1) << count; misses++) {
        const uint64_t onsets = misses & ~(misses << 1U);
        double cost = 0;
        for (size_t i = 0; i < count; i++) {
            cost += misses >> i & 1U ? terms[i].miss_cost : terms[i].hit_cost;
            cost += onsets >> i & 1U ? terms[i].onset_cost : 0;
        }
        min_cost = min_double(min_cost, cost);
    }
    return min_cost;
}

double minimize_over_miss_runs(const ReferenceTerm *terms, size_t count) {
    if (count > MAX_REFERENCE_TERMS)
        abort();
    double suffix_costs[MAX_REFERENCE_TERMS + 1] = {};
    for (size_t first = count; first-- > 0;) {
        double min_cost = terms[first].hit_cost + suffix_costs[first + 1];
        double run_cost = terms[first].onset_cost;
        for (size_t last = first; last < count; last++) {
            run_cost += terms[last].miss_cost;
            min_cost = min_double(min_cost, run_cost + suffix_costs[last + 1]);
        }
        suffix_costs[first] = min_cost;
    }
    return suffix_costs[0];
}

double compute_reference_loss(const FieldTerms *terms, Pose pose) {
    if (terms->count > MAX_REFERENCE_TERMS)
        abort();
    const Pose local = distance_field_to_local(terms->distance_field, pose);
    ReferenceTerm endpoints[MAX_REFERENCE_TERMS];
    size_t endpoint_count = 0;
    double disc_loss = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const FieldTerm *term = &terms->items[i];
        const Point position = pose_apply(local, (Point){term->x, term->y});
        const double distance = distance_field_sample(terms->distance_field, position).distance;
        const ReferenceTerm reference =
            make_reference_term(term->loss, term->sign * distance + term->offset);
        if (i < terms->disc_count)
            disc_loss += min_double(reference.hit_cost, reference.miss_cost);
        else
            endpoints[endpoint_count++] = reference;
    }
    return disc_loss + minimize_over_miss_runs(endpoints, endpoint_count);
}

double compute_reference_log_likelihood(const FieldTerms *terms, Pose pose) {
    const double loss = compute_reference_loss(terms, pose);
    const double slope = 1 - terms->map_error_discount;
    return terms->log_peak - (loss < terms->map_error_cost
                                  ? terms->map_error_cost - slope * (terms->map_error_cost - loss)
                                  : loss);
}
