#include <dshlib/wait.h>
#include <dshlib/web.h>
#include <time.h>

enum {
    LONGEST_RETRY_AFTER_S = 365 * 24 * 3600,
    LONGEST_WAIT_MS = 60000,
    FIRST_BACKOFF_MS = 250,
    MOST_DOUBLINGS = 6,
};

char *dsh_http_header(dsh_str headers, const char *name)
{
    size_t length = strlen(name), skipped = length + strlen(": ");

    for (dsh_str line; dsh_text_next_line(&headers, &line);)
        if (line.len >= skipped && memcmp(line.ptr, name, length) == 0 && line.ptr[length] == ':')
            return g_strndup(line.ptr + skipped, line.len - skipped);
    return NULL;
}

int64_t dsh_http_retry_after_ms(dsh_str headers)
{
    g_autofree char *value = dsh_http_header(headers, "retry-after");
    struct tm date = {0};

    if (!value)
        return 0;
    double seconds = strptime(value, "%a, %d %b %Y %H:%M:%S", &date)
                         ? difftime(timegm(&date), time(NULL))
                         : g_ascii_strtod(value, NULL);

    return seconds > 0 ? (int64_t)(MIN(seconds, LONGEST_RETRY_AFTER_S) * 1000) : 0;
}

static int64_t backoff_ms(int attempt)
{
    int64_t least = FIRST_BACKOFF_MS << MIN(attempt, MOST_DOUBLINGS);

    return least + g_get_monotonic_time() % least;
}

int dsh_http_send_retrying(const dsh_http_v1 *http, const dsh_http_request *request, bool reads,
                           int retries, dsh_http_response *response, dsh_error *err)
{
    for (int attempt = 0;; attempt++) {
        int result = http->send(http, request, response, err);
        bool passing = result < 0 ? response->sent && dsh_error_is(err, "network")
                                  : response->status >= 502 && response->status <= 504;
        bool refused = result == 0 && response->status == 429;

        if (attempt == retries || !(refused || (reads && passing)))
            return result;
        int64_t wait_ms = dsh_http_retry_after_ms(response->headers.str) ?: backoff_ms(attempt);

        if (wait_ms > LONGEST_WAIT_MS)
            return result;
        dsh_http_response_clear(response);
        response->status = 0;
        response->sent = false;
        if (dsh_wait_fd(-1, 0, wait_ms, request->cancel, err) < 0)
            return -1;
    }
}
