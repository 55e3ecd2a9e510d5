#include "core/bench/provenance.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

void provenance_set(char **field, const char *text)
{
    free(*field);
    *field = text ? mem_string(text) : NULL;
    if (text)
        text_clean(*field);
}

void provenance_add_param(struct provenance *about, const char *key, const char *value)
{
    size_t i = 0;

    while (i < about->param_count && strcmp(about->params[i].key, key) != 0)
        i++;
    if (i == PARAMS_MAX)
        return;
    about->param_count += i == about->param_count;
    provenance_set(&about->params[i].key, key);
    provenance_set(&about->params[i].value, value);
}

void provenance_free(struct provenance *about)
{
    for (size_t i = 0; i < about->param_count; i++) {
        free(about->params[i].key);
        free(about->params[i].value);
    }
    free(about->command);
    free(about->label);
    free(about->processor);
}
