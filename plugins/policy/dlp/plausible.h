/* Tells a real secret from text that only has its shape, or its place. */
#ifndef POLICY_PLAUSIBLE_H
#define POLICY_PLAUSIBLE_H

#include <dshlib.h>

/* numbers.c */
bool is_card_number(dsh_str text);
bool is_iban(dsh_str text);
bool is_social_security_number(dsh_str text);

/* plausible.c: values that machines make. */
bool is_mixed_case(dsh_str text);
bool is_generated(dsh_str text);
bool is_encoded(dsh_str text);   /* a weaker test, for where binary data in base64 is expected */
bool is_issued(dsh_str text);    /* for a text that has a vendor's shape: not that of an example */
bool is_scrambled(dsh_str text); /* drawn from all printable characters */
bool is_header_credential(dsh_str text);
bool is_key_material(dsh_str text, dsh_str name);

/* Values that people choose, from the surest place to the least sure. */
bool is_stated_password(dsh_str text);
bool is_url_password(dsh_str text);
bool is_chosen_secret(dsh_str text, bool is_literal);
bool is_command_password(dsh_str text);
bool is_argument_password(dsh_str text);
/* Words with a number after them, or, if `unnumbered` ones count, words run together. It could be
 * a variable, but a variable that holds a password is named for that. */
bool is_worded_password(dsh_str text, bool unnumbered);

/* Whether a value without quotes is code. In a `setting`, only a call or a path to a member is.
 * It is `listed` if a comma or the like follows. */
bool is_expression(dsh_str text, bool setting, bool listed);

#endif
