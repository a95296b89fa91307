/* The git service's reader of `git status`, given any output. */
#include "fuzz.h"
#include "snapshot.h"
#include "stand-in-git.h"

void fuzz(dsh_str input)
{
    DSH_OP(op, NULL, NULL, NULL);
    struct stand_in git = {{op, .start = stand_in_start}, input};
    dsh_git_survey *survey = survey_begin(&git.checkout, true);

    survey->end(survey);
    dsh_names_line(op, dsh_changes_paths(op, survey->unstaged));
    dsh_names_line(op, survey->ignored);
    dsh_names_line(op, survey->nested);
}
