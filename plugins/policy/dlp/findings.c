/* The list of a text's findings, whichever form of the text they were made in. */
#include "disguise.h"
#include "scan.h"

enum {
    MAX_ENCODINGS = 2 /* as for a registry's login inside a Kubernetes Secret */
};

struct passing {
    scan_pass *pass;
    void *data;
    dsh_error *err;
};

void findings_add(GArray **findings, const struct finding *kind, struct span span)
{
    struct finding finding = *kind;

    finding.span = span;
    if (!*findings)
        *findings = g_array_new(false, false, sizeof finding);
    g_array_append_val(*findings, finding);
}

static const struct finding *strongest(const GArray *findings)
{
    const struct finding *first = &g_array_index(findings, struct finding, 0), *best = first;

    for (const struct finding *finding = first; finding < first + findings->len; finding++)
        if (finding->action > best->action ||
            (finding->action == best->action && finding->rank < best->rank))
            best = finding;
    return best;
}

static int scan_encoded(const struct passing *passing, dsh_str text, int depth, GArray **findings)
{
    struct span run = {0};
    DSH_SECRET(decoded);

    if (passing->pass(passing->data, text, findings, passing->err) < 0)
        return -1;
    while (depth < MAX_ENCODINGS && disguise_next_base64(text, &run, &decoded)) {
        g_autoptr(GArray) inside = NULL;

        if (scan_encoded(passing, decoded.str, depth + 1, &inside) < 0)
            return -1;
        if (inside)
            findings_add(findings, strongest(inside), run);
    }
    return 0;
}

static int by_start(const void *a, const void *b)
{
    const struct finding *first = a, *second = b;

    if (first->span.start != second->span.start)
        return first->span.start > second->span.start ? 1 : -1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

int scan_undisguised(scan_pass *pass, void *data, dsh_str text, GArray **findings, dsh_error *err)
{
    guint earlier = *findings ? (*findings)->len : 0;
    DSH_SECRET(plain);
    bool stripped = disguise_strip(text, &plain);
    int result =
        scan_encoded(&(struct passing){pass, data, err}, stripped ? plain.str : text, 0, findings);

    if (!*findings)
        return result;
    if (stripped && (*findings)->len > earlier)
        disguise_restore(text, &g_array_index(*findings, struct finding, earlier).span,
                         (*findings)->len - earlier, sizeof(struct finding));
    g_array_sort(*findings, by_start);
    return result;
}
