/* Each byte has one of 32 classes. A table says, for every three classes, which fourth ones go on
 * to a trigger. Only those few places are looked at again. */
#include "triggers.h"

enum {
    CLASS_BITS = 5,
    CLASS_MASK = (1 << CLASS_BITS) - 1,
    TRIGRAMS = 1 << 3 * CLASS_BITS,
    DIGIT = 27,
    MAX_TRIGGERS = 1024,
    BLOCK = 64,
};

struct trigger {
    const char *word;
    uint16_t length, detector;
    uint16_t next; /* another with the same start, or 0 */
};

struct triggers {
    uint8_t classes[256];
    uint32_t fourths[TRIGRAMS]; /* a bit for each class */
    uint16_t first[TRIGRAMS];   /* an index into `list`, or 0 */
    struct trigger list[MAX_TRIGGERS];
    uint16_t count;
};

/* Letters without their case, any digit, three joiners, the rarer signs, and all the rest. */
static uint8_t class_of(char byte)
{
    static const char joiners[] = "_-.";
    const char *joiner = byte ? strchr(joiners, byte) : NULL;

    if (g_ascii_isalpha(byte))
        return (uint8_t)(g_ascii_tolower(byte) - 'a' + 1);
    if (g_ascii_isdigit(byte))
        return DIGIT;
    if (joiner)
        return (uint8_t)(DIGIT + 1 + joiner - joiners);
    return byte && strchr("/:$@~", byte) ? CLASS_MASK : 0;
}

struct triggers *triggers_new(void)
{
    struct triggers *triggers = g_new0(struct triggers, 1);

    for (int byte = 0; byte < 128; byte++)
        triggers->classes[byte] = class_of((char)byte);
    return triggers;
}

static uint8_t trigger_class(const struct triggers *triggers, char letter)
{
    return letter == '#' ? DIGIT : triggers->classes[(uint8_t)letter];
}

void triggers_add(struct triggers *triggers, size_t detector)
{
    for (const char *word = detectors[detector].triggers; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " "), trigram = 0;

        for (size_t i = 0; i < 3; i++)
            trigram = trigram << CLASS_BITS | trigger_class(triggers, word[i]);
        g_assert(triggers->count + 1 < MAX_TRIGGERS);
        triggers->list[++triggers->count] =
            (struct trigger){word, (uint16_t)length, (uint16_t)detector, triggers->first[trigram]};
        triggers->first[trigram] = triggers->count;
        triggers->fourths[trigram] |= length > 3 ? 1U << trigger_class(triggers, word[3]) : ~0U;
        word += length;
    }
}

/* The letter of an escaped line break, as in a JSON file, belongs to no word. */
static bool starts_word(dsh_str text, size_t at)
{
    return at == 0 || !g_ascii_isalnum(text.ptr[at - 1]) ||
           (at > 1 && text.ptr[at - 2] == '\\' && strchr("nrt", text.ptr[at - 1]));
}

static bool stands_at(const struct triggers *triggers, const struct trigger *trigger, dsh_str text,
                      size_t at)
{
    const struct detector *detector = &detectors[trigger->detector];

    if (trigger->length > text.len - at || (detector->starts_word && !starts_word(text, at)))
        return false;
    for (size_t i = 0; i < trigger->length; i++) {
        char wanted = trigger->word[i], byte = text.ptr[at + i];
        uint8_t class = trigger_class(triggers, wanted);

        if (byte != wanted && (detector->is_shape || class == CLASS_MASK ||
                               class != triggers->classes[(uint8_t)byte]))
            return false;
    }
    return true;
}

/* A bit for each byte that may be the fourth of a trigger, the last byte's lowest. No branch here
 * depends on the text, since a wrong guess costs as much as twenty bytes. */
static inline uint64_t mark_fourths(const struct triggers *triggers, const char *bytes,
                                    size_t count, uint32_t *state)
{
    uint32_t window = *state;
    uint64_t marks = 0;

#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        uint32_t class = triggers->classes[(uint8_t)bytes[i]];

        marks += marks + (triggers->fourths[window % TRIGRAMS] >> class & 1);
        window = window * (CLASS_MASK + 1) + class;
    }
    *state = window;
    return marks;
}

struct search {
    const struct triggers *triggers;
    dsh_str text;
    trigger_visit *visit;
    void *data;
    size_t *resumes; /* by detector; NULL until one is needed */
};

static int visit_place(struct search *search, size_t at)
{
    const struct triggers *triggers = search->triggers;
    size_t trigram = 0;

    for (size_t i = at; i < at + 3; i++)
        trigram = trigram << CLASS_BITS | triggers->classes[(uint8_t)search->text.ptr[i]];
    for (uint16_t index = triggers->first[trigram]; index; index = triggers->list[index].next) {
        const struct trigger *trigger = &triggers->list[index];

        if (!stands_at(triggers, trigger, search->text, at))
            continue;
        search->resumes = search->resumes ?: g_new0(size_t, detector_count);
        size_t *resume = &search->resumes[trigger->detector];

        if (at >= *resume && search->visit(search->data, trigger->detector, at, resume) < 0)
            return -1;
    }
    return 0;
}

int triggers_find(const struct triggers *triggers, dsh_str text, trigger_visit *visit, void *data)
{
    struct search search = {triggers, text, visit, data, NULL};
    uint32_t window = 0;
    int result = 0;

    for (size_t start = 0; result == 0 && start < text.len; start += BLOCK) {
        size_t count = MIN(text.len - start, (size_t)BLOCK);
        uint64_t marks = count == BLOCK ? mark_fourths(triggers, text.ptr + start, BLOCK, &window)
                                        : mark_fourths(triggers, text.ptr + start, count, &window);

        while (result == 0 && marks) {
            size_t bit = BLOCK - 1 - (size_t)__builtin_clzll(marks),
                   fourth = start + count - 1 - bit;

            marks ^= 1ULL << bit;
            result = fourth < 3 ? 0 : visit_place(&search, fourth - 3);
        }
    }
    g_free(search.resumes);
    return result;
}
