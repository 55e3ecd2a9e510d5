/* A model's state at one instant, from which a replay can go on. */
#ifndef PPTOP_CORE_ROWS_MODEL_COPY_H
#define PPTOP_CORE_ROWS_MODEL_COPY_H

#include "core/rows/model.h"

/* `copy` shares nothing but the schema, and must stay in place. Returns the bytes that it keeps. */
size_t model_copy(struct model *copy, const struct model *model);

#endif
