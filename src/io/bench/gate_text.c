#include "io/bench/stat_report.h"

#include "io/bench/figure.h"
#include "io/grid.h"

static void put_judgement(struct grid *grid, const struct subject *subject,
                          const struct measure *measure, const struct judgement *judgement)
{
    static const char *const words[GRADES] = {
        [GRADE_NOISE] = "ok: within the noise",
        [GRADE_NEW] = "not in the baseline",
        [GRADE_MISSING] = "not measured now",
        [GRADE_DEGRADED] = "DEGRADED",
    };

    grid_row(grid);
    grid_cell(grid, "  %s", figure_subject(subject).text);
    grid_cell(grid, "%s", measure->name);
    grid_cell(grid, "%s", figure_mean(judgement->before, measure, false).text);
    grid_cell(grid, "%s", figure_mean(judgement->now, measure, false).text);
    grid_cell(grid, "%s", figure_change(&judgement->change).text);
    grid_cell(grid, "%s", figure_interval(&judgement->change).text);
    grid_cell(grid, "%s",
              words[judgement->grade] ? words[judgement->grade] : grade_name(judgement->grade));
}

void gate_text(struct buffer *out, const struct gate *gate)
{
    const struct results *baseline = gate->baseline, *current = gate->current;
    struct grid *grid = grid_create_with("<  ROW|<MEASURE|>BASELINE|>NOW|>CHANGE|>95% INTERVAL|<");
    size_t position = 0;

    buffer_format(out, "\nAgainst the baseline, %zu run%s of ", baseline->runs,
                  baseline->runs == 1 ? "" : "s");
    figure_title(out, &baseline->about);
    buffer_char(out, '\n');
    for (const struct subject *subject; (subject = gate_next_subject(gate, &position));) {
        for (int i = 0; i < (int)current->measures.count; i++) {
            struct judgement judgement = gate_find(gate, subject, i);
            if (judgement.grade != GRADE_UNGATED)
                put_judgement(grid, subject, &current->measures.items[i], &judgement);
        }
    }
    grid_finish(grid, out);
}
