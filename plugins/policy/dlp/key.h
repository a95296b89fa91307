/* Private keys in base64: whole, cut off at either end, or with something before each line. */
#ifndef POLICY_KEY_H
#define POLICY_KEY_H

#include "pattern.h"

/* Two detector_finders: from the word KEY of a header or footer, and from the body's start. */
bool key_find_armoured(dsh_str text, size_t at, size_t *resume, struct span *found);
bool key_find_bare(dsh_str text, size_t at, size_t *resume, struct span *found);

/* Whether a text is nothing but two or more lines from the middle of an armoured key. A
 * certificate's look the same, and nobody needs to read those. */
bool key_is_middle(dsh_str text);

#endif
