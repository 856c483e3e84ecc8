/* The context model's network, and passes through it.
 *
 * Its input is the vectors of the words on both sides of a place. Rectified layers turn that into a
 * query and a score for each group of classes. A word's score is the query times its vector, plus
 * the logarithm of its count; the same vectors serve as inputs and for this. There are no biases:
 * every window holds a vector, and that can bring a constant. */
#pragma once

#include "daemon/learn/context/product.h"
#include "daemon/learn/context/stream.h"

enum { MAX_REACH = 16, MAX_LAYERS = 4, MAX_WIDTH = 256, MAX_SIDE = 4096 };

/* All but `reach` and `layers` are multiples of SIDE_MULTIPLE. */
typedef struct {
    uint32_t reach;      /* words on each side */
    uint32_t width;      /* of a word's vector */
    uint32_t hidden;     /* the width of a hidden layer */
    uint32_t layers;     /* of weights: one more than there are hidden ones */
    uint32_t candidates; /* the words that stand for all, when one is weighed */
    uint32_t buckets;    /* rows of the table that spelling features are hashed to */
} Shape;

/* The width of what goes into a layer. That of layer `layers` is the outputs'. */
uint32_t shape_side(const Shape *shape, uint32_t layer);
/* How many weights the layers before this one have. */
size_t shape_weights_before(const Shape *shape, uint32_t layer);

typedef struct {
    Shape shape;
    uint32_t table_rows;
    Buffer *table;              /* table_rows x width floats */
    Buffer *layers[MAX_LAYERS]; /* each its side x the next one's */
} Network;

/* On the host and in store, weights are bfloat16: the layers', then the table's. */
typedef uint16_t Weight;
Weight weight_of(float value);
float weight_value(Weight weight);

size_t network_size(const Network *network);
/* Gives a network that has a shape and table_rows its buffers. */
void network_upload(Task *task, Network *network, const Weight *weights);
void network_download(Task *task, const Network *network, Weight *weights);
void network_clear(Network *network);

/* Room to run rows through a network. */
typedef struct {
    const Network *network; /* borrowed */
    ProductMethod method;
    uint32_t capacity;              /* in rows */
    uint32_t count, rows;           /* of the last run; `rows` is padded */
    Buffer *values[MAX_LAYERS + 1]; /* what goes into each layer, then the outputs */
    /* For weighing words. */
    uint32_t candidate_count;
    Buffer *candidates, *biases, *vectors, *transposed_vectors;
    Buffer *scores; /* rows x candidate_count */
    Buffer *bits;   /* a float a row */
} Pass;

/* `candidate_count` is 0 if no word is to be weighed. */
Pass *pass_new(Task *task, const Network *network, uint32_t capacity, uint32_t candidate_count);
void pass_free(Pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pass, pass_free)

/* How many of `count` rows to run at a time: enough to fill a GPU, or few enough for a cache. */
uint32_t pass_good_capacity(const Task *task, const Network *network, uint32_t count);

/* Runs `count` rows, whose places start at `first` in the list. */
void pass_run(Task *task, Pass *pass, const Stream *stream, const Buffer *places, uint32_t first,
              uint32_t count);

static inline const Buffer *pass_outputs(const Pass *pass)
{
    return pass->values[pass->network->shape.layers];
}

/* Draws candidates from the words at an offset below CANDIDATE_UNIT; or all words, for NO_ID. */
void pass_draw_candidates(Task *task, Pass *pass, const ContextWords *words, uint32_t offset);
/* Fills `scores` with the products of the last run's queries and the candidates. */
void pass_score_candidates(Task *task, Pass *pass);
/* Turns them into shares, and fills `bits`. The run's places started the list. */
void pass_weigh_words(Task *task, Pass *pass, const Stream *stream, const Buffer *places);

typedef struct {
    uint32_t count;   /* of places, from the stream's second on */
    bool hides_right; /* if not, the boundaries are left out */
    uint32_t offset;  /* to draw the candidates at */
} Reading;

/* Adds the surprise at each place to `bits`. */
void network_add_bits(Task *task, const Network *network, const ContextWords *words,
                      const Stream *stream, Reading reading, float *bits);
