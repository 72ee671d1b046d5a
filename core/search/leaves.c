#include "core/search/leaves.h"

#include "core/model/likelihood.h"
#include "core/search/envelope.h"

double count_possible_leaves(const Posterior *posterior) {
    return posterior->prior.volume /
           lattice_get_leaf_volume(likelihood_get_lattice(posterior->likelihood));
}

Box get_leaf_box(const Posterior *posterior, LatticeIndex index) {
    Box box = lattice_get_box(likelihood_get_lattice(posterior->likelihood), 0, index);
    prior_clip_box(&posterior->prior, &box);
    return box;
}

// Sets both `log_density` and `log_upper_bound` to the log-likelihood at the centre, which is exact
// above `log_thresholds`.
static void evaluate_centres(Likelihood *likelihood, Box *boxes, size_t count,
                             const double *log_thresholds) {
    Pose centres[BATCH_SIZE];
    double log_likelihoods[BATCH_SIZE];
    for (size_t i = 0; i < count; i++)
        centres[i] = boxes[i].centre;
    likelihood_evaluate_above(likelihood, centres, count, log_thresholds, log_likelihoods);
    for (size_t i = 0; i < count; i++)
        boxes[i].log_density = boxes[i].log_upper_bound = log_likelihoods[i];
}

// Removes the leaves that are below the current threshold.
static Status prune_leaves(Leaves *leaves) {
    size_t count = 0;
    for (size_t i = 0; i < leaves->count; i++)
        if (pruner_keeps(leaves->pruner, leaves->kept[i].key))
            leaves->kept[count++] = leaves->kept[i];
    leaves->count = count;
    return count > ENVELOPE_MAX_BOXES ? RELOCD_TOO_LARGE : RELOCD_OK;
}

Status leaves_evaluate(Leaves *leaves) {
    Pruner *pruner = leaves->pruner;
    Posterior *posterior = leaves->posterior;
    const Prior *prior = &posterior->prior;
    const size_t count = leaves->pending_count;
    leaves->pending_count = 0;
    Leaf *kept = array_reserve(leaves->context, leaves->kept, &leaves->capacity,
                               leaves->count + BATCH_SIZE, sizeof *kept);
    if (!kept)
        return RELOCD_OUT_OF_MEMORY;
    leaves->kept = kept;

    Box boxes[BATCH_SIZE];
    float variates[BATCH_SIZE];
    double log_thresholds[BATCH_SIZE]; // likelihoods
    double min_threshold = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const Leaf *leaf = &leaves->pending[i];
        boxes[i] = get_leaf_box(posterior, leaf->index);
        variates[i] = *pruner_get_variates(pruner, leaf->index, EVALUATION_STREAM);
        log_thresholds[i] =
            pruner_get_child_threshold(pruner, leaf->key, variates[i]) - prior->log_peak;
        min_threshold = min_double(min_threshold, log_thresholds[i]);
    }
    if (leaves->is_by_centre)
        evaluate_centres(posterior->likelihood, boxes, count, log_thresholds);
    else
        likelihood_bound(posterior->likelihood, boxes, count, min_threshold);
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (boxes[i].log_upper_bound <= log_thresholds[i])
            continue;
        Leaf leaf = leaves->pending[i];
        const double log_upper_bound =
            boxes[i].log_upper_bound + prior_get_upper_bound(prior, &boxes[i]);
        const double centre_log_density =
            boxes[i].log_density + prior_evaluate(prior, boxes[i].centre);
        leaf.key = make_child_key(leaf.key, log_upper_bound, variates[i]);
        best = max_double(best, min_double(centre_log_density, leaf.key.log_density));
        if (pruner_keeps(pruner, leaf.key)) {
            pruner_count_leaf(pruner, leaf.key);
            kept[leaves->count++] = leaf;
        }
    }
    pruner_raise(pruner, best);
    return leaves->count > 2 * (size_t)ENVELOPE_MAX_BOXES ? prune_leaves(leaves) : RELOCD_OK;
}
