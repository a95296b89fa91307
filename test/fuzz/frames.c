/* Any frame, sent to a gateway in this process that has no tools and no real model: every answer is
 * JSON, and the socket stays open. */
#include "fuzz.h"
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

static const char layer[] =
    "- include: base/core\n"
    "- {id: reload, disabled: true}\n"
    "- {id: plugin-kit, disabled: true}\n"
    "- {id: ui-run, disabled: true}\n"
    "- insert: [{id: view, name: view}]\n"
    "- insert: [{id: llm, name: llm, config: {model: local}}, {id: local, name: llm-local},"
    " {id: keys, name: credentials}, {id: process, name: process}, {id: git, name: git}, {id: "
    "spaces, name: spaces},"
    " {id: shown, name: transcript}, {id: care, name: session-care}, {id: setups, name: setups},"
    " {id: goals, name: goals}, {id: viewer, name: files},"
    " {id: images, name: attachments}, {id: bench, name: workbench}, {id: web, name: gateway}]\n";

static struct {
    pthread_t thread;
    dsh_cancel *stop;
    FILE *socket;
} gateway;

static void *serve(void *ctx)
{
    const dsh_commands_v1 *commands = fuzz_service(ctx, DSH_COMMANDS_V1);
    dsh_invocation call = {dsh_str_of("{\"port\":0,\"no_open\":true}"), .cwd = fuzz_home(),
                           .cancel = gateway.stop, .in_shell = true};
    DSH_BUF(result);

    g_assert(commands->run(commands, "web", &call, &result, NULL, NULL) == 0);
    return NULL;
}

static void stop(void)
{
    gateway.stop->fire(gateway.stop);
    pthread_join(gateway.thread, NULL);
}

static void send_frame(dsh_str text)
{
    char header[8] = {(char)0x81, (char)0xFE, (char)(text.len >> 8), (char)text.len};
    DSH_BUF(frame);

    dsh_buf_add(&frame, (dsh_str){header, sizeof header});
    dsh_buf_add(&frame, text);
    g_assert(dsh_fd_write(fileno(gateway.socket), frame.str) == 0);
}

/* libFuzzer's alarm interrupts reads. */
static size_t receive_byte(void)
{
    int byte;

    while ((byte = fgetc(gateway.socket)) == EOF)
        g_assert(!feof(gateway.socket) && errno == EINTR);
    return (size_t)byte;
}

static void receive_frame(dsh_buf *text)
{
    /* An empty ping comes every five minutes. */
    while (receive_byte() == 0x89)
        g_assert(receive_byte() == 0 && write(fileno(gateway.socket), "\x8A\x80mask", 6) == 6);
    size_t size = receive_byte();
    int more = size == 126 ? 2 : size == 127 ? 8 : 0;
    dsh_error err;

    for (size = more ? 0 : size; more > 0; more--)
        size = size << 8 | receive_byte();
    dsh_buf_set_len(text, 0);
    while (text->len < size)
        dsh_buf_putc(text, (char)receive_byte());
    if (dsh_json_check(text->str, &err) < 0)
        g_error("%s in %s", err.message, text->ptr);
}

/* The gateway prints its link, so the standard output becomes a pipe. */
static void start(void)
{
    dsh_ctx *ctx = fuzz_host(layer);
    char link[200] = "", line[200];
    int ends[2];

    fflush(stdout);
    gateway.stop = ctx->stopping->child(ctx->stopping, NULL, 0);
    g_assert(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    g_assert(dsh_thread_start(&gateway.thread, serve, ctx, NULL) == 0 &&
             read(ends[0], link, sizeof link - 1) > 0);
    struct sockaddr_in address = {AF_INET,
                                  htons((uint16_t)strtol(strrchr(link, ':') + 1, NULL, 10)),
                                  {htonl(INADDR_LOOPBACK)},
                                  {0}};

    gateway.socket = fdopen(socket(AF_INET, SOCK_STREAM, 0), "r");
    g_assert(connect(fileno(gateway.socket), (struct sockaddr *)&address, sizeof address) == 0);
    setsockopt(fileno(gateway.socket), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    dprintf(fileno(gateway.socket),
            "GET /ws/mobile HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: "
            "websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            "Authorization: Bearer %s\r\n\r\n",
            g_strchomp(strchr(link, '=') + 1));
    while (fgets(line, sizeof line, gateway.socket) && *line != '\r')
        continue;
    const dsh_sessions_v1 *sessions = fuzz_service(ctx, DSH_SESSIONS_V1);

    dsh_session_release(sessions->create(
        sessions, dsh_str_of("{\"cwd\":\"/\",\"id\":\"11111111-1111-4111-8111-111111111111\"}"),
        NULL));
    atexit(stop);
}

void fuzz(dsh_str input)
{
    FUZZ_TEXT(text, input);
    DSH_BUF(answer);

    /* That request makes a folder wherever it is told to. */
    if (strlen(text) > UINT16_MAX || strstr(text, "directory-"))
        return;
    if (!gateway.socket)
        start();
    send_frame(dsh_str_of(text));
    send_frame(dsh_str_of("{\"type\":\"ping\",\"requestId\":\"the end of one input\"}"));
    while (!strstr(answer.ptr, "\"the end of one input\""))
        receive_frame(&answer);
}
