#include "density/transform.h"

#include "core/memory.h"

/* The number of blocks that begin before `variable`. */
static size_t blocks_before(const bcat__transform *self, size_t variable)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->blocks[middle].first_variable < variable)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const bcat__map_block *bcat__transform_find(const bcat__transform *self, size_t first, size_t count)
{
    size_t before = blocks_before(self, first + count);
    const bcat__map_block *block = before ? &self->blocks[before - 1] : nullptr;
    return block && block->first_variable + block->variables > first ? block : nullptr;
}

/* How many more variables than coordinates the first `count` blocks have. */
static size_t surplus(const bcat__transform *self, size_t count)
{
    if (count == 0)
        return 0;
    const bcat__map_block *last = &self->blocks[count - 1];
    return last->first_variable + last->variables - last->first_coordinate - last->coordinates;
}

bool bcat__transform_add(bcat__transform *self, bcat__map_block block)
{
    if (self->count == self->capacity) {
        bcat__map_block *blocks = bcat__resize(self->blocks, 2 * self->count + 1, sizeof block);
        if (!blocks)
            return false;
        self->blocks = blocks;
        self->capacity = 2 * self->count + 1;
    }
    size_t at = blocks_before(self, block.first_variable);
    memmove(self->blocks + at + 1, self->blocks + at, (self->count++ - at) * sizeof block);
    self->blocks[at] = block;
    for (; at < self->count; at++)
        self->blocks[at].first_coordinate = self->blocks[at].first_variable - surplus(self, at);
    self->dimension = self->variables - surplus(self, self->count);
    return true;
}

const bcat__map_block *bcat__transform_locate(const bcat__transform *self, size_t coordinate,
                                              size_t *variable)
{
    for (size_t k = 0;; k++) {
        *variable = coordinate + surplus(self, k);
        if (k == self->count || coordinate < self->blocks[k].first_coordinate)
            return nullptr;
        *variable = self->blocks[k].first_variable;
        if (coordinate < self->blocks[k].first_coordinate + self->blocks[k].coordinates)
            return &self->blocks[k];
    }
}

/* Copies what lies between the blocks, from variables to coordinates or the other way. */
static void copy_free(const bcat__transform *self, bool to_variables, const double *from,
                      double *to)
{
    for (size_t k = 0, variable = 0; k <= self->count; k++) {
        size_t end = k < self->count ? self->blocks[k].first_variable : self->variables;
        for (size_t shift = surplus(self, k); variable < end; variable++)
            to[variable - (to_variables ? 0 : shift)] = from[variable - (to_variables ? shift : 0)];
        variable += k < self->count ? self->blocks[k].variables : 0;
    }
}

double bcat__transform_constrain(const bcat__transform *self, const double *x, double *values,
                                 double *memo)
{
    copy_free(self, true, x, values);
    double log_jacobian = 0;
    for (size_t k = 0; k < self->count; k++) {
        const bcat__map_block *b = &self->blocks[k];
        log_jacobian += b->constraint->constrain(
            b, x + b->first_coordinate, values + b->first_variable, memo + 2 * b->first_coordinate);
    }
    return log_jacobian;
}

void bcat__transform_pull_back(const bcat__transform *self, const double *values,
                               const double *memo, const double *by_values, double *by_x)
{
    copy_free(self, false, by_values, by_x);
    for (size_t k = 0; k < self->count; k++) {
        const bcat__map_block *b = &self->blocks[k];
        b->constraint->pull_back(b, values + b->first_variable, memo + 2 * b->first_coordinate,
                                 by_values + b->first_variable, by_x + b->first_coordinate);
    }
}

void bcat__transform_unconstrain(const bcat__transform *self, const double *values, double *x)
{
    copy_free(self, false, values, x);
    for (size_t k = 0; k < self->count; k++) {
        const bcat__map_block *b = &self->blocks[k];
        b->constraint->unconstrain(b, values + b->first_variable, x + b->first_coordinate);
    }
}
