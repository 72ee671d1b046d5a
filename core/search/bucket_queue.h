// A bucket queue of the tiles that a search has yet to visit. Both operations take constant time,
// and nodes of one priority are adjacent in memory.
#pragma once

#include "core/base/array.h"
#include "core/search/pruning.h"

constexpr int PRIORITY_COUNT = 64;
constexpr int CHUNK_NODE_COUNT = 127;

// A tile, to be bounded at both halves of its parent's heading bin.
typedef struct {
    LatticeIndex index; // the tile's x and y, and the parent's heading
    int level;
    float cost, variate; // its SurvivalKey, with the cost in nats below the peak
} SearchNode;

static inline SurvivalKey search_node_get_key(const SearchNode *node, const Pruner *pruner) {
    return (SurvivalKey){pruner->config.log_peak - node->cost, node->variate};
}

typedef struct Chunk {
    struct Chunk *next;
    size_t count;
    SearchNode nodes[CHUNK_NODE_COUNT];
} Chunk;

// Zero it to start.
typedef struct {
    Chunk *stacks[PRIORITY_COUNT];
    Chunk *free_chunks;
    size_t first; // the stacks before this one are empty
} BucketQueue;

// False if memory runs out.
static inline bool bucket_queue_push(const Context *context, BucketQueue *queue, SearchNode node,
                                     size_t priority) {
    priority = min_size(priority, PRIORITY_COUNT - 1);
    Chunk *top = queue->stacks[priority];
    if (!top || top->count == CHUNK_NODE_COUNT) {
        Chunk *chunk =
            queue->free_chunks ? queue->free_chunks : context_allocate(context, 1, sizeof *chunk);
        if (!chunk)
            return false;
        queue->free_chunks = queue->free_chunks ? chunk->next : nullptr;
        chunk->next = top;
        chunk->count = 0;
        queue->stacks[priority] = top = chunk;
    }
    top->nodes[top->count++] = node;
    queue->first = min_size(queue->first, priority);
    return true;
}

// Removes the newest node of the lowest priority. Returns false if the queue is empty.
static inline bool bucket_queue_pop(BucketQueue *queue, SearchNode *node) {
    while (queue->first < PRIORITY_COUNT && !queue->stacks[queue->first])
        queue->first++;
    if (queue->first >= PRIORITY_COUNT)
        return false;
    Chunk *top = queue->stacks[queue->first];
    *node = top->nodes[--top->count];
    if (top->count == 0) {
        queue->stacks[queue->first] = top->next;
        top->next = queue->free_chunks;
        queue->free_chunks = top;
    }
    return true;
}

static inline void bucket_queue_free(BucketQueue *queue) {
    for (size_t i = 0; i <= PRIORITY_COUNT; i++) {
        for (Chunk *chunk = i < PRIORITY_COUNT ? queue->stacks[i] : queue->free_chunks; chunk;) {
            Chunk *next = chunk->next;
            memory_free(chunk);
            chunk = next;
        }
    }
}
