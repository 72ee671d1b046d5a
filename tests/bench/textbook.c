#include "tests/bench/textbook.h"

#include "core/base/array.h"

#include <stdlib.h>

constexpr int TOP = TEXTBOOK_HEIGHTS - 1;
constexpr int MARGIN = 1 << TOP;
constexpr int BLUR = 2;
constexpr int ENOUGH_POINTS = 100;

constexpr double WIDEST_VOXEL = 0.9; // metres

typedef struct {
    int column, row;
} Offset;

typedef struct {
    int column, row, heading, score;
} Node;

typedef struct {
    const Textbook *textbook;
    size_t count;
    Offset *offsets; // of each point from the robot's cell, heading by heading
    Node *roots;
    size_t root_count, root_capacity;
    Node best;
} Search;

static size_t index_of(const Textbook *textbook, int column, int row) {
    return (size_t)(row + MARGIN) * (size_t)(textbook->width + MARGIN) + (size_t)(column + MARGIN);
}

static inline uint8_t look_up(const Textbook *textbook, int height, int column, int row) {
    if ((unsigned)(column + MARGIN) >= (unsigned)(textbook->width + MARGIN) ||
        (unsigned)(row + MARGIN) >= (unsigned)(textbook->height + MARGIN))
        return 0;
    return textbook->maxima[height][index_of(textbook, column, row)];
}

int textbook_cell_score(const Textbook *textbook, int column, int row) {
    return look_up(textbook, 0, column, row);
}

static void raise_to(uint8_t *score, uint8_t value) {
    if (value > *score)
        *score = value;
}

// A mapper's probabilities fade over a cell or two, which a map of three states has lost.
static void spread_wall(Textbook *textbook, int column, int row) {
    for (int y = row - BLUR; y <= row + BLUR && y < textbook->height; y++)
        for (int x = column - BLUR; x <= column + BLUR && x < textbook->width; x++)
            raise_to(&textbook->maxima[0][index_of(textbook, x, y)],
                     (uint8_t)(UINT8_MAX * exp(-(square(x - column) + square(y - row)) / 2)));
}

static void fill_height(Textbook *textbook, int height) {
    const int half = 1 << (height - 1);
    for (int row = -MARGIN; row < textbook->height; row++)
        for (int column = -MARGIN; column < textbook->width; column++)
            for (int i = 0; i < 4; i++)
                raise_to(&textbook->maxima[height][index_of(textbook, column, row)],
                         look_up(textbook, height - 1, column + i % 2 * half, row + i / 2 * half));
}

Status textbook_prepare(const Grid *grid, Textbook *textbook) {
    *textbook =
        (Textbook){.width = grid->width, .height = grid->height, .resolution = grid->resolution};
    for (int height = 0; height <= TOP; height++) {
        textbook->maxima[height] = calloc(index_of(textbook, -MARGIN, grid->height), 1);
        if (!textbook->maxima[height])
            return RELOCD_OUT_OF_MEMORY;
    }
    const uint8_t *cell = grid->cells;
    for (int row = 0; row < grid->height; row++)
        for (int column = 0; column < grid->width; column++)
            if (*cell++ == RELOCD_CELL_OCCUPIED)
                spread_wall(textbook, column, row);
    for (int height = 1; height <= TOP; height++)
        fill_height(textbook, height);
    return RELOCD_OK;
}

void textbook_free(Textbook *textbook) {
    for (int height = 0; height <= TOP; height++)
        free(textbook->maxima[height]);
}

static bool share_voxel(Point a, Point b, double voxel) {
    return floor(a.x / voxel) == floor(b.x / voxel) && floor(a.y / voxel) == floor(b.y / voxel);
}

// Moves the first point of each voxel to the front, and counts them.
static size_t pick_by_voxel(Point *points, size_t count, double voxel) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Point point = points[i];
        size_t unchecked = kept;
        while (unchecked && !share_voxel(points[unchecked - 1], point, voxel))
            unchecked--;
        if (!unchecked) {
            points[i] = points[kept];
            points[kept++] = point;
        }
    }
    return kept;
}

size_t textbook_thin(Point *points, size_t count) {
    enum { TRIES = 40 };
    for (int i = 0; i < TRIES && count > ENOUGH_POINTS; i++) {
        const size_t kept = pick_by_voxel(points, count, WIDEST_VOXEL * pow(0.9, i));
        if (kept >= ENOUGH_POINTS)
            return kept;
    }
    return count;
}

int textbook_headings(const Textbook *textbook, const Point *points, size_t count) {
    double farthest = textbook->resolution;
    for (size_t i = 0; i < count; i++)
        farthest = max_double(farthest, hypot(points[i].x, points[i].y));
    return (int)ceil(TAU / acos(1 - square(textbook->resolution / farthest) / 2));
}

static Node scored(const Search *search, int height, int column, int row, int heading) {
    const Offset *offsets = search->offsets + (size_t)heading * search->count;
    int score = 0;
    for (size_t i = 0; i < search->count; i++)
        score +=
            look_up(search->textbook, height, column + offsets[i].column, row + offsets[i].row);
    return (Node){column, row, heading, score};
}

static void descend(Search *search, Node node, int height) {
    if (node.score <= search->best.score)
        return;
    if (height == 0) {
        search->best = node;
        return;
    }
    const int half = 1 << (height - 1);
    Node children[4]; // best first
    int count = 0;
    for (int i = 0; i < 4; i++) {
        const int column = node.column + i % 2 * half;
        const int row = node.row + i / 2 * half;
        if (column >= search->textbook->width || row >= search->textbook->height)
            continue;
        const Node child = scored(search, height - 1, column, row, node.heading);
        int place = count++;
        for (; place > 0 && children[place - 1].score < child.score; place--)
            children[place] = children[place - 1];
        children[place] = child;
    }
    for (int i = 0; i < count; i++)
        descend(search, children[i], height - 1);
}

static void turn_points(Search *search, const Point *points, int heading, double theta) {
    const double c = cos(theta) / search->textbook->resolution;
    const double s = sin(theta) / search->textbook->resolution;
    Offset *offsets = search->offsets + (size_t)heading * search->count;
    for (size_t i = 0; i < search->count; i++)
        offsets[i] = (Offset){(int)floor(0.5 + c * points[i].x - s * points[i].y),
                              (int)floor(0.5 + s * points[i].x + c * points[i].y)};
}

static Status add_roots(Search *search, int heading) {
    for (int row = 0; row < search->textbook->height; row += 1 << TOP) {
        for (int column = 0; column < search->textbook->width; column += 1 << TOP) {
            const Node root = scored(search, TOP, column, row, heading);
            if (root.score <= search->best.score)
                continue;
            Node *roots = array_reserve(&(Context){}, search->roots, &search->root_capacity,
                                        search->root_count + 1, sizeof *roots);
            if (!roots)
                return RELOCD_OUT_OF_MEMORY;
            search->roots = roots;
            roots[search->root_count++] = root;
        }
    }
    return RELOCD_OK;
}

static int best_first(const void *a, const void *b) {
    return ((const Node *)b)->score - ((const Node *)a)->score;
}

Status textbook_search(const Textbook *textbook, const Point *points, size_t count, int threshold,
                       TextbookMatch *match) {
    *match = (TextbookMatch){};
    if (!count)
        return RELOCD_OK;
    const int headings = textbook_headings(textbook, points, count);
    Search search = {.textbook = textbook,
                     .count = count,
                     .offsets = calloc((size_t)headings * count, sizeof(Offset)),
                     .best.score = threshold};
    Status status = search.offsets ? RELOCD_OK : RELOCD_OUT_OF_MEMORY;
    for (int heading = 0; heading < headings && status == RELOCD_OK; heading++) {
        turn_points(&search, points, heading, heading * TAU / headings);
        status = add_roots(&search, heading);
    }
    if (status == RELOCD_OK && search.roots) {
        qsort(search.roots, search.root_count, sizeof *search.roots, best_first);
        for (size_t i = 0; i < search.root_count; i++)
            descend(&search, search.roots[i], TOP);
    }
    const Node best = search.best;
    if (best.score > threshold)
        *match = (TextbookMatch){{(best.column + 0.5) * textbook->resolution,
                                  (best.row + 0.5) * textbook->resolution,
                                  angle_wrap(best.heading * TAU / headings)},
                                 best.score};
    memory_free(search.roots);
    free(search.offsets);
    return status;
}
