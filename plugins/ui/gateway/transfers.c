/* The apps' frames for files. A client has at most one download and one upload at a time. */
#include "transfer.h"
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>

enum {
    CHUNK_BYTES = 512 << 10,
    MAX_NAME_BYTES = 240,
    MAX_ATTACHED = 20,
    MAX_NAMESAKES = 999,
    MAX_ENTRIES = 10000,
};

typedef struct transfer transfer_ref;

static void transfer_clear(void *data)
{
    struct transfer *transfer = data;

    dsh_cancel_release(transfer->cancel);
    g_free(transfer->session_id);
    g_free(transfer->path);
    g_free(transfer->sha256);
    dsh_buf_free(&transfer->real);
    dsh_buf_free(&transfer->bytes);
}

static void transfer_release(struct transfer *transfer)
{
    g_atomic_rc_box_release_full(transfer, transfer_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(transfer_ref, transfer_release)

static void drop(struct transfer **slot)
{
    if (*slot)
        (*slot)->cancel->fire((*slot)->cancel);
    g_clear_pointer(slot, transfer_release);
}

void transfers_stop(struct client *client)
{
    DSH_LOCK(&client->gateway->lock);

    drop(&client->transfers[DOWNLOAD]);
    drop(&client->transfers[UPLOAD]);
}

/* It takes the place of the client's earlier one, and starts busy. */
static struct transfer *transfer_begin(const struct request *request, enum direction direction,
                                       const char *path)
{
    struct transfer *transfer = g_atomic_rc_box_new0(struct transfer);
    struct transfer **slot = &request->client->transfers[direction];
    dsh_cancel *closing = request->gateway->closing;

    *transfer = (struct transfer){.direction = direction,
                                  .session_id = g_strdup(request->session->id),
                                  .cancel = closing->child(closing, NULL, 0),
                                  .is_busy = true,
                                  .path = g_strdup(path)};
    dsh_uuid(transfer->id);
    DSH_LOCK(&request->gateway->lock);

    drop(slot);
    *slot = g_atomic_rc_box_acquire(transfer);
    if (!request->client->connected)
        drop(slot);
    return transfer;
}

static void transfer_end(const struct request *request, const struct transfer *transfer)
{
    struct transfer **slot = &request->client->transfers[transfer->direction];
    DSH_LOCK(&request->gateway->lock);

    if (*slot == transfer)
        drop(slot);
}

static struct transfer *transfer_find(const struct request *request, enum direction direction)
{
    const char *id =
        dsh_json_string(request->args, direction == UPLOAD ? "uploadId" : "transferId", "");
    DSH_LOCK(&request->gateway->lock);
    struct transfer *transfer = request->client->transfers[direction];

    if (transfer && dsh_same(transfer->id, id))
        return g_atomic_rc_box_acquire(transfer);
    dsh_error_set(request->err,
                  direction == UPLOAD ? "file-upload-not-found" : "file-transfer-not-found",
                  "this transfer has ended; start it again");
    return NULL;
}

static int cancel(struct request *request, enum direction direction)
{
    g_autoptr(transfer_ref) transfer = transfer_find(request, direction);

    if (transfer) {
        dsh_jsonf(request->reply, "'sessionId':%s", transfer->session_id);
        transfer_end(request, transfer);
    }
    return 0;
}

/* Fails for what is outside the space, protected or missing. */
static int stat_path(const struct request *request, const char *path, struct stat *info)
{
    const dsh_spaces_v1 *spaces = request->gateway->spaces;
    dsh_session *session = request->session;
    DSH_BUF(real);
    DSH_FD(fd) =
        spaces->open(spaces, session, session->root(session), path,
                     O_RDONLY | O_NONBLOCK | O_NOCTTY, DSH_ACCESS_READ, &real, request->err);

    return fd < 0 ? -1 : fstat(fd, info);
}

/* The apps refuse a whole list in which one name is blank or has a backslash. */
static void write_entry(const struct request *request, const char *folder, const char *name)
{
    g_autofree char *path =
        dsh_same(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
    struct stat info;

    if (strchr(name, '\\') || !dsh_text_trim(dsh_str_of(name)).len ||
        stat_path(request, path, &info) < 0 || !(S_ISDIR(info.st_mode) || S_ISREG(info.st_mode)))
        return;
    dsh_jsonf(request->reply, "{'name':%s,'path':%s,'hidden':%i,'modifiedAt':%ld", name, path,
              *name == '.', info.st_mtime * 1000);
    if (S_ISDIR(info.st_mode))
        dsh_jsonf(request->reply, "'kind':'directory'}");
    else
        dsh_jsonf(request->reply, "'kind':'file','bytes':%ld,'mediaType':%s}", info.st_size,
                  dsh_path_media_type(name));
}

static int list(struct request *request)
{
    const char *path = dsh_json_string(request->args, "path", ".");
    int64_t offset = 0;

    dsh_jsonf(request->reply, "'path':%s,'entries':[", path);
    do {
        g_autoptr(cJSON) page =
            request_call(request, "files list", "{'path':%s,'offset':%ld}", path, offset);

        if (!page)
            return -1;
        DSH_JSON_EACH(entry, dsh_json_get(page, "entries"))
            write_entry(request, path, dsh_json_string(entry, "name", ""));
        offset = dsh_json_int(page, "next", 0);
    } while (offset && offset < MAX_ENTRIES);
    dsh_jsonf(request->reply, "],'truncated':%i", offset > 0);
    return 0;
}

static char *digest(const struct transfer *transfer)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)transfer->bytes.ptr,
                                       transfer->bytes.len);
}

static int open_download(struct request *request)
{
    const char *path = request_need(request, "path");

    if (!path)
        return -1;
    g_autoptr(transfer_ref) transfer = transfer_begin(request, DOWNLOAD, path);
    g_autofree char *name = g_path_get_basename(path);

    if (transfer_carry(transfer, request) < 0) {
        transfer_end(request, transfer);
        return -1;
    }
    transfer->is_busy = false;
    dsh_jsonf(request->reply,
              "'transferId':%s,'path':%s,'name':%s,'mediaType':%s,'size':%zu,'chunkBytes':%d",
              transfer->id, path, name, dsh_path_media_type(name), transfer->bytes.len,
              CHUNK_BYTES);
    return 0;
}

static int read_download(struct request *request)
{
    g_autoptr(transfer_ref) transfer = transfer_find(request, DOWNLOAD);
    size_t offset = (size_t)dsh_json_int(request->args, "offset", -1);

    if (!transfer)
        return -1;
    if (transfer->is_busy || offset > transfer->bytes.len)
        return dsh_fail(request->err, DSH_E_USAGE, "the offset is not in the file");
    size_t size = MIN(transfer->bytes.len - offset, CHUNK_BYTES);
    bool is_last = offset + size == transfer->bytes.len;
    g_autofree char *data = g_base64_encode((const guchar *)transfer->bytes.ptr + offset, size);

    dsh_jsonf(request->reply, "'offset':%zu,'data':%s,'eof':%i", offset, data, is_last);
    if (is_last) {
        g_autofree char *sha256 = digest(transfer);

        dsh_jsonf(request->reply, "'sha256':%s", sha256);
        transfer_end(request, transfer);
    }
    return 0;
}

static int cancel_download(struct request *request)
{
    return cancel(request, DOWNLOAD);
}

static bool is_file_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at) || strchr("/\\", *at))
            return false;
    return !dsh_list_has(DSH_LIST("", ".", ".."), name) && strlen(name) <= MAX_NAME_BYTES;
}

/* An upload replaces nothing: a second "a.txt" becomes "2-a.txt". To be freed. */
static char *unused_path(const struct request *request, const char *name)
{
    char *path = g_strconcat(UPLOADS_FOLDER "/", name, NULL);
    struct stat info;

    for (int number = 2; number <= MAX_NAMESAKES && stat_path(request, path, &info) == 0;
         number++) {
        g_free(path);
        path = g_strdup_printf(UPLOADS_FOLDER "/%d-%s", number, name);
    }
    return path;
}

static int open_upload(struct request *request)
{
    const char *name = request_need(request, "name"), *sha256 = request_need(request, "sha256");
    int64_t size = dsh_json_int(request->args, "size", -1);

    if (!name || !sha256)
        return -1;
    if (!is_file_name(name) || size < 0)
        return dsh_fail(request->err, DSH_E_USAGE,
                        "an upload needs a size, and a name of at most %d bytes without a folder",
                        MAX_NAME_BYTES);
    if (size > MAX_TRANSFER_BYTES)
        return dsh_fail(request->err, "file-too-large", "an upload can have at most %d MiB",
                        MAX_TRANSFER_BYTES >> 20);
    g_autofree char *path = unused_path(request, name);
    g_autoptr(transfer_ref) transfer = transfer_begin(request, UPLOAD, path);

    transfer->size = (size_t)size;
    transfer->sha256 = g_ascii_strdown(sha256, -1);
    transfer->is_busy = false;
    dsh_jsonf(request->reply, "'uploadId':%s,'name':%s,'size':%ld,'chunkBytes':%d,'maxBytes':%d",
              transfer->id, name, size, CHUNK_BYTES, MAX_TRANSFER_BYTES);
    return 0;
}

static int take_upload(const struct request *request, struct transfer *transfer)
{
    if (transfer && atomic_exchange(&transfer->is_busy, true))
        return dsh_fail(request->err, "file-upload-busy", "the upload is being saved");
    return transfer ? 0 : -1;
}

static int append_chunk(const struct request *request, struct transfer *transfer)
{
    const char *data = dsh_json_string(request->args, "data", "");
    size_t room = MIN(transfer->size - transfer->bytes.len, CHUNK_BYTES), size;
    g_autofree unsigned char *chunk = g_malloc(room + 1);

    if (dsh_json_int(request->args, "offset", -1) != (int64_t)transfer->bytes.len)
        return dsh_fail(request->err, "file-upload-offset", "the next offset is %zu",
                        transfer->bytes.len);
    if (sodium_base642bin(chunk, room, data, strlen(data), NULL, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) < 0)
        return dsh_fail(request->err, "file-upload-invalid-data",
                        "the next chunk is at most %zu bytes, in base64", room);
    dsh_buf_add(&transfer->bytes, (dsh_str){(const char *)chunk, size});
    dsh_jsonf(request->reply, "'sessionId':%s,'nextOffset':%zu", transfer->session_id,
              transfer->bytes.len);
    return 0;
}

static int add_chunk(struct request *request)
{
    g_autoptr(transfer_ref) transfer = transfer_find(request, UPLOAD);

    if (take_upload(request, transfer) < 0)
        return -1;
    int result = append_chunk(request, transfer);

    transfer->is_busy = false;
    return result;
}

static int save_upload(struct request *request, struct transfer *transfer)
{
    const dsh_sessions_v1 *sessions = request->gateway->sessions;
    g_autofree char *sha256 = digest(transfer);

    if (transfer->bytes.len != transfer->size || !dsh_same(sha256, transfer->sha256))
        return dsh_fail(request->err, "file-upload-checksum",
                        "the file did not arrive whole; send it again");
    request->session = sessions->open(sessions, transfer->session_id, true, request->err);
    if (!request->session || transfer_carry(transfer, request) < 0)
        return -1;
    dsh_jsonf(
        request->reply,
        "'receiptId':%s,'sha256':%s,'file':{'attachmentId':%s,'path':%s,'name':%s,'bytes':%zu}",
        transfer->path, sha256, transfer->path, transfer->path, strrchr(transfer->path, '/') + 1,
        transfer->size);
    return 0;
}

static int finish_upload(struct request *request)
{
    g_autoptr(transfer_ref) transfer = transfer_find(request, UPLOAD);

    if (take_upload(request, transfer) < 0)
        return -1;
    int result = save_upload(request, transfer);

    transfer_end(request, transfer);
    return result;
}

static int cancel_upload(struct request *request)
{
    return cancel(request, UPLOAD);
}

/* A receipt is the file's path, so it outlives the socket. The model is told only where to look. */
int uploads_write_attached(struct request *request, dsh_buf *files)
{
    const cJSON *named = dsh_json_get(request->args, "files");
    struct stat info;

    if (cJSON_GetArraySize(named) > MAX_ATTACHED)
        return dsh_fail(request->err, DSH_E_USAGE, "a message takes at most %d files",
                        MAX_ATTACHED);
    dsh_jsonf(files, "[");
    DSH_JSON_EACH(file, named) {
        const char *path = dsh_json_string(file, "receiptId", "");

        if (!request->session || !g_str_has_prefix(path, UPLOADS_FOLDER "/") ||
            !is_file_name(path + strlen(UPLOADS_FOLDER "/")) || stat_path(request, path, &info) < 0)
            return dsh_fail(request->err, "session/attachment-invalid",
                            "this session has no upload '%s'; send the file again", path);
        dsh_jsonf(files, "{'name':%s,'path':%s,'text':'The user uploaded %ld bytes to %s.'}", path,
                  path, info.st_size, path);
    }
    dsh_jsonf(files, "]");
    return 0;
}

/* Those that go through the pipeline may wait for an approval, which this client has to give. */
const struct handler transfer_handlers[] = {
    {"file-list", list, READS, .error = "directory-unreadable"},
    {"file-download-open", open_download, WRITES | LONG | OPENS, "file-download-opened",
     "file-download-refused"},
    {"file-download-read", read_download, .kind = "file-download-chunk"},
    {"file-download-cancel", cancel_download, .kind = "file-download-cancelled"},
    {"file-upload-open", open_upload, WRITES | OPENS, .kind = "file-upload-opened"},
    {"file-upload-chunk", add_chunk, .kind = "file-upload-chunk-accepted"},
    {"file-upload-finish", finish_upload, LONG, "file-upload-completed", "file-upload-failed"},
    {"file-upload-cancel", cancel_upload, .kind = "file-upload-cancelled"},
    {0},
};
