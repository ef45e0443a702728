#include "contrib/cli/host/neighbors.h"

#include "contrib/cli/forward.h"
#include "lldpd-hook/lldpd.h"

#define LIBLLDPCTL "liblldpctl.so.4"

/* Those that the hook's client of lldpd calls. */
/* clang-format off */
#define LLDPCTL_FUNCTIONS(X) \
	X(void, lldpctl_atom_dec_ref, (lldpctl_atom_t *atom), (atom)) \
	X(lldpctl_atom_t *, lldpctl_atom_get, (lldpctl_atom_t *atom, lldpctl_key_t key), (atom, key)) \
	X(const uint8_t *, lldpctl_atom_get_buffer, \
	  (lldpctl_atom_t *atom, lldpctl_key_t key, size_t *length), (atom, key, length)) \
	X(long, lldpctl_atom_get_int, (lldpctl_atom_t *atom, lldpctl_key_t key), (atom, key)) \
	X(const char *, lldpctl_atom_get_str, (lldpctl_atom_t *atom, lldpctl_key_t key), (atom, key)) \
	X(lldpctl_atom_iter_t *, lldpctl_atom_iter, (lldpctl_atom_t *atom), (atom)) \
	X(lldpctl_atom_iter_t *, lldpctl_atom_iter_next, \
	  (lldpctl_atom_t *atom, lldpctl_atom_iter_t *iter), (atom, iter)) \
	X(lldpctl_atom_t *, lldpctl_atom_iter_value, \
	  (lldpctl_atom_t *atom, lldpctl_atom_iter_t *iter), (atom, iter)) \
	X(lldpctl_atom_t *, lldpctl_atom_set_int, \
	  (lldpctl_atom_t *atom, lldpctl_key_t key, long value), (atom, key, value)) \
	X(lldpctl_atom_t *, lldpctl_atom_set_str, \
	  (lldpctl_atom_t *atom, lldpctl_key_t key, const char *value), (atom, key, value)) \
	X(lldpctl_atom_t *, lldpctl_get_configuration, (lldpctl_conn_t *conn), (conn)) \
	X(lldpctl_atom_t *, lldpctl_get_default_port, (lldpctl_conn_t *conn), (conn)) \
	X(const char *, lldpctl_get_default_transport, (void), ()) \
	X(lldpctl_atom_t *, lldpctl_get_interfaces, (lldpctl_conn_t *conn), (conn)) \
	X(lldpctl_atom_t *, lldpctl_get_local_chassis, (lldpctl_conn_t *conn), (conn)) \
	X(lldpctl_atom_t *, lldpctl_get_port, (lldpctl_atom_t *port), (port)) \
	X(lldpctl_error_t, lldpctl_last_error, (lldpctl_conn_t *conn), (conn)) \
	X(void, lldpctl_log_callback, (void (*cb)(int severity, const char *msg)), (cb)) \
	X(lldpctl_conn_t *, lldpctl_new_name, \
	  (const char *ctlname, lldpctl_send_callback send, lldpctl_recv_callback recv, \
	   void *user_data), (ctlname, send, recv, user_data)) \
	X(int, lldpctl_release, (lldpctl_conn_t *conn), (conn)) \
	X(int, lldpctl_watch_callback2, \
	  (lldpctl_conn_t *conn, lldpctl_change_callback2 cb, void *data), (conn, cb, data))
/* clang-format on */

static struct {
	LLDPCTL_FUNCTIONS(UF_POINTER)
} real;

LLDPCTL_FUNCTIONS(UF_FORWARD)

/* The error that follows says it better. */
static void ignore(UF_UNUSED int severity, UF_UNUSED const char *message)
{
}

int uf_neighbors_list(const char *socket, struct uf_strings interfaces, struct uf_listing *listing,
		      struct uf_error *err)
{
	struct uf_error failure = { 0 };
	void *library = uf_found(dlopen(LIBLLDPCTL, RTLD_LAZY), &failure);

	LLDPCTL_FUNCTIONS(UF_BIND)
	if (*failure.text)
		return uf_fail(err, -ELIBACC, "lldpd's library cannot be loaded: %s", failure.text);
	lldpctl_log_callback(ignore);

	struct uf_config no_settings = { .lldpd.socket = socket };
	struct uf_lldpd lldpd = { 0 };
	int rc = uf_lldpd_list(&lldpd, &no_settings, interfaces, listing, err);

	uf_lldpd_disconnect(&lldpd);
	return rc;
}
