#include "detectors.h"

#define ALNUM "[A-Za-z0-9]"
#define URL64 "[A-Za-z0-9_-]"
#define BASE64 "[A-Za-z0-9+/=]"
#define HEX "[0-9a-f]"
#define WORD_END "(?!" ALNUM ")"
/* Not inside a longer token, though an escaped line break may come before. */
#define TOKEN_START "(?:(?<!" URL64 ")|(?<=\\\\[nrt]))"
/* From the end of a name to its value, in code, JSON (escaped too), YAML and the shell. */
#define ASSIGNED "\\\\?[\"']?[ \\t]{0,40}+(?::=|=>|[:=](?![:=]))[ \\t]{0,40}+"
#define QUOTE "\\\\?[\"']"
#define PASSWORD_NAME "(?i:pass(?:word|wd|phrase)|pwd)"
/* Paging and idempotency tokens give access to nothing. */
#define HARMLESS_TOKEN                                                                     \
    "next|next_|page|page_|change|client|client_|lock|sync|sync_|request|request_|marker|" \
    "continuation|continuation_|pagination|pagination_|idempotency|idempotency_"
#define SECRET_NAME                                         \
    "(?i:secret(?:[_-]?key)?|(?<!" HARMLESS_TOKEN ")token|" \
    "(?:api|access|auth|private)[_-]?key)"
/* Four groups of digits, unless they are part of a longer table of code points. */
#define SPACED_CARD "(?<!\\b[0-9A-F]{4} )\\d{4}(?: \\d{4}){3}(?! [0-9A-F]{4}\\b)"
#define NUMBER_START "(?<![\\w.+/-])"
#define NUMBER_END "(?![\\w+]|[./-]\\d)"
/* Up to the footer; or, if that has been cut off, over the lines that look like a key. */
#define KEY_BODY                                                       \
    "(?=[ \\t]*+(?:[\\r\\n]|\\\\[rn]|$|" BASE64 "{16}))"               \
    "(?:[^-]*+(?:-(?!----)[^-]*+){0,32}+-----END[ A-Z0-9]{0,50}-----|" \
    "[ \\t\\r\\n]*+(?:(?:Proc-Type|DEK-Info):[^\\n]*+\\s*+){0,2}+[A-Za-z0-9+/=\\\\\\s]*+)"

const struct detector detectors[] = {
    {"private-key", "begin=", "(?<=-----)BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----" KEY_BODY,
     false, NULL},
    {"putty-private-key", "private-lines",
     "Private-Lines: \\d+\\s++([A-Za-z0-9+/=\\s]{40,}?)(?=\\s*Private-MAC|[^A-Za-z0-9+/=\\s]|\\z)",
     true, NULL},
    {"age-secret-key", "age-secret", "AGE-SECRET-KEY-1[0-9A-Z]{58}", false, NULL},
    {"jwt", "eyj", TOKEN_START "eyJ" URL64 "{8,}+\\.eyJ" URL64 "{4,}+\\." URL64 "{8,}+", true,
     NULL},

    {"aws-access-key", "akia asia abia acca", "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}" WORD_END, true,
     NULL},
    {"aws-secret-key", "secret_access secretaccess",
     "(?i:secret_?access_?key)" ASSIGNED "(?:" QUOTE ")?([A-Za-z0-9+/]{40})" WORD_END, false, NULL},
    {"azure-storage-key", "accountkey sharedaccesskey",
     "(?:Account|SharedAccess)Key=(" BASE64 "{40,}+)", true, NULL},
    {"azure-sas-signature", "sig=", "(?<=[?&;])sig=([A-Za-z0-9%+/]{40,}+=?)", true, NULL},
    {"google-api-key", "aiza", "AIza" URL64 "{35}(?![A-Za-z0-9+/])", true, NULL},
    {"google-oauth-secret", "gocspx-", "GOCSPX-" URL64 "{24,}+", false, NULL},
    {"google-access-token", "ya##.", "ya29\\." URL64 "{30,}+[\\w.-]*+", true, NULL},
    {"digitalocean-token", "dop_v doo_v dor_v", "do[por]_v1_" HEX "{64}", false, NULL},
    {"alibaba-access-key", "ltai", "LTAI" ALNUM "{16,20}(?![A-Za-z0-9+/=])", true, is_generated},
    {"vault-token", "hvs. hvb.", "hv[sb]\\." URL64 "{24,}+", true, is_generated},
    {"terraform-token", "atlasv", "atlasv1\\.[A-Za-z0-9_=-]{60,}+", true, NULL},
    {"databricks-token", "dapi", "dapi" HEX "{32}" WORD_END, true, NULL},

    {"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", "gh[pousr]_" ALNUM "{30,}+", false, NULL},
    {"github-fine-grained-token", "github_pat_", "github_pat_\\w{40,}+", false, NULL},
    {"gitlab-token", "glpat- gldt- glrt- glptt-", "gl(?:pat|dt|rt|ptt)-" URL64 "{20,}+", false,
     NULL},
    {"npm-token", "npm_", "npm_" ALNUM "{36,}+", false, NULL},
    {"pypi-token", "pypi-age", "pypi-AgE" URL64 "{40,}+", false, NULL},
    {"rubygems-token", "rubygems_", "rubygems_" HEX "{48}", false, NULL},
    {"docker-token", "dckr_pat_", "dckr_pat_" URL64 "{24,}+", false, NULL},

    {"atlassian-token", "atatt atctt", "AT[AC]TT3[A-Za-z0-9_=-]{20,}+", false, NULL},
    {"slack-token", "xox xapp-", "(?:xox[abeprs]|xapp)-\\d[A-Za-z0-9-]{10,}+", false, NULL},
    {"slack-webhook", "hooks.slack",
     "hooks\\.slack\\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{30,}+)", false, NULL},
    {"discord-webhook", "webhooks/#", "webhooks/\\d{17,20}/(" URL64 "{60,}+)", true, NULL},
    {"stripe-key", "sk_live_ rk_live_ sk_test_ whsec_",
     "(?:[sr]k_live|sk_test|whsec)_" ALNUM "{20,}+", true, NULL},
    {"shopify-token", "shpat_ shpca_ shppa_ shpss_", "shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}", false,
     NULL},
    {"sendgrid-key", "sg.", "SG\\." URL64 "{22}\\." URL64 "{43}", true, NULL},
    {"linear-key", "lin_api_", "lin_api_" ALNUM "{40}", false, NULL},
    {"notion-token", "ntn_#", "ntn_\\d{11}" ALNUM "{30,}+", true, NULL},
    {"grafana-token", "glsa_ glc_eyj", "glsa_\\w{41}|glc_eyJ" BASE64 "{30,}+", true, NULL},
    {"sentry-token", "sntrys_ sntryu_", "sntry[su]_[A-Za-z0-9+/=_]{60,}+", false, NULL},
    {"postman-key", "pmak-", "PMAK-" HEX "{24}-" HEX "{34}", false, NULL},
    {"huggingface-token", "hf_", "hf_" ALNUM "{34}(?!\\w)", true, NULL},
    {"anthropic-key", "sk-ant-", "sk-ant-" URL64 "{32,}+", true, NULL},
    {"model-api-key", "sk-",
     TOKEN_START "sk-(?:(?:proj|svcacct|admin|or-v1)-" URL64 "{32,}+|" ALNUM "{32,}+)", true, NULL},

    {"connection-string", "://",
     "(?<=[a-zA-Z0-9])://[^\\s:/@\"'`<>]{0,100}+:([^\\s/@\"'`<>]{3,200}+)@[\\w\\[]", false,
     is_chosen_password},
    {"authorization-header", "bearer= basic=",
     "(?:Bearer|(?<=[:\"'] |[\"'])Basic) ([A-Za-z0-9_.~+/-]{20,}+=*+)", true, is_generated},
    {"password", "passw passph pwd", PASSWORD_NAME ASSIGNED QUOTE "([^\\s\"'\\\\]{6,200}+)" QUOTE,
     false, is_chosen_password},
    {"password", "passw passph pwd",
     PASSWORD_NAME ASSIGNED "([^\\s\"'`\\\\;,&()<>{}\\[\\]]{6,200}+)(?![(\\[{<)])", false,
     is_bare_password},
    {"secret-assignment",
     "secret token apikey api_key api-key accesskey access_key access-key "
     "authkey auth_key auth-key privatekey private_key private-key",
     SECRET_NAME ASSIGNED "(?:" QUOTE ")?([A-Za-z0-9_~+/-]{16}[A-Za-z0-9_.~+/-]*+=*+)(?![(\\[])",
     false, is_generated},

    {"payment-card", "####",
     "(?:" NUMBER_START "|(?<=\\\\[nrt]))(?:\\d{13,19}|" SPACED_CARD "|\\d{4}(?:-\\d{4}){3}|"
     "\\d{4}[ -]\\d{6}[ -]\\d{4,5})" NUMBER_END,
     true, is_card_number},
    {"us-ssn", "###-", "(?:" NUMBER_START "|(?<=\\\\[nrt]))\\d{3}-\\d{2}-\\d{4}" NUMBER_END, true,
     is_social_security_number},
    {"iban",
     "at## be## ch## cz## de## dk## es## fi## fr## gb## gr## hu## ie## it## lu## nl## no## pl## "
     "pt## ro## se## sk## ae## br## sa## tr##",
     "[A-Z]{2}\\d\\d(?:[A-Z0-9]{11,28}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)" WORD_END, true,
     is_iban},
};

const size_t detector_count = G_N_ELEMENTS(detectors);
