/* MCP servers for one session, such as those that an editor hands over. */
#ifndef DSH_MCP_H
#define DSH_MCP_H

#include <dsh/sessions.h>

#define DSH_MCP_SERVERS_V1 "dsh.mcp-servers/1"
typedef struct dsh_mcp_servers_v1 dsh_mcp_servers_v1;
struct dsh_mcp_servers_v1 {
    /* Offers a server to a session and its subagents, until `remove` or until the session closes.
     * `config` is that of an mcp-client row: {command, args?, env?, cwd?} or {url, headers?}. The
     * server starts when its tools are first wanted, by default in the user's home directory.
     * `name` is made fit for the names of tools, and gets a number if another server has it.
     * Nothing is stored. Passwords in URLs, and values that look or are named like a secret, are
     * masked. Codes: DSH_E_CONFIG, and DSH_E_DENIED under a managed layer whose open_to_users lacks
     * mcp-client. */
    int (*add)(const dsh_mcp_servers_v1 *self, dsh_session *session, const char *name,
               dsh_str config, dsh_error *err);
    /* [blocks] Takes all such servers from the session, and stops those that no other one has. */
    void (*remove)(const dsh_mcp_servers_v1 *self, dsh_session *session);
};

#endif
