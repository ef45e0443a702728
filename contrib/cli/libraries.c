/* Each function of the three libraries that k8s-sync or the web view calls. */
#include "contrib/cli/libraries.h"

#include <curl/curl.h>
#include <microhttpd.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <pthread.h>
#include <stdarg.h>

#include "common/base/log.h"
#include "contrib/cli/forward.h"

#undef curl_easy_getinfo
#undef curl_easy_setopt
#undef curl_multi_setopt

#define LIBCURL "libcurl.so.4"
#define LIBCRYPTO "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)
#define LIBHTTPD "libmicrohttpd.so.12"

/* clang-format off */
#define CURL_FUNCTIONS(X) \
	X(void, curl_easy_cleanup, (CURL *easy), (easy)) \
	X(char *, curl_easy_escape, (CURL *easy, const char *text, int n), (easy, text, n)) \
	X(CURL *, curl_easy_init, (void), ()) \
	X(const char *, curl_easy_strerror, (CURLcode code), (code)) \
	X(void, curl_free, (void *memory), (memory)) \
	X(CURLMcode, curl_multi_add_handle, (CURLM *multi, CURL *easy), (multi, easy)) \
	X(CURLMcode, curl_multi_cleanup, (CURLM *multi), (multi)) \
	X(CURLMsg *, curl_multi_info_read, (CURLM *multi, int *left), (multi, left)) \
	X(CURLM *, curl_multi_init, (void), ()) \
	X(CURLMcode, curl_multi_perform, (CURLM *multi, int *running), (multi, running)) \
	X(CURLMcode, curl_multi_poll, \
	  (CURLM *multi, struct curl_waitfd fds[], unsigned n, int ms, int *ready), \
	  (multi, fds, n, ms, ready)) \
	X(CURLMcode, curl_multi_remove_handle, (CURLM *multi, CURL *easy), (multi, easy)) \
	X(struct curl_slist *, curl_slist_append, (struct curl_slist *list, const char *text), \
	  (list, text)) \
	X(void, curl_slist_free_all, (struct curl_slist *list), (list)) \
	X(CURLU *, curl_url, (void), ()) \
	X(void, curl_url_cleanup, (CURLU *url), (url)) \
	X(CURLUcode, curl_url_get, (URL_TO_READ *url, CURLUPart part, char **text, unsigned flags), \
	  (url, part, text, flags)) \
	X(CURLUcode, curl_url_set, (CURLU *url, CURLUPart part, const char *text, unsigned flags), \
	  (url, part, text, flags))

#define CRYPTO_FUNCTIONS(X) \
	X(int, ASN1_TIME_to_tm, (const ASN1_TIME *time, struct tm *parts), (time, parts)) \
	X(int, BIO_free, (BIO *bio), (bio)) \
	X(BIO *, BIO_new_mem_buf, (const void *bytes, int n), (bytes, n)) \
	X(void, ERR_clear_error, (void), ()) \
	X(int, EVP_DecodeFinal, (EVP_ENCODE_CTX *decoder, unsigned char *out, int *n_out), \
	  (decoder, out, n_out)) \
	X(void, EVP_DecodeInit, (EVP_ENCODE_CTX *decoder), (decoder)) \
	X(int, EVP_DecodeUpdate, \
	  (EVP_ENCODE_CTX *decoder, unsigned char *out, int *n_out, const unsigned char *in, int n), \
	  (decoder, out, n_out, in, n)) \
	X(void, EVP_ENCODE_CTX_free, (EVP_ENCODE_CTX *decoder), (decoder)) \
	X(EVP_ENCODE_CTX *, EVP_ENCODE_CTX_new, (void), ()) \
	X(int, EVP_EncodeBlock, (unsigned char *out, const unsigned char *in, int n), (out, in, n)) \
	X(void, EVP_PKEY_free, (EVP_PKEY *key), (key)) \
	X(EVP_PKEY *, PEM_read_bio_PrivateKey, \
	  (BIO *bio, EVP_PKEY **key, pem_password_cb *ask, void *context), (bio, key, ask, context)) \
	X(X509 *, PEM_read_bio_X509, (BIO *bio, X509 **x509, pem_password_cb *ask, void *context), \
	  (bio, x509, ask, context)) \
	X(int, X509_check_private_key, (const X509 *x509, const EVP_PKEY *key), (x509, key)) \
	X(void, X509_free, (X509 *x509), (x509)) \
	X(const ASN1_TIME *, X509_get0_notAfter, (const X509 *x509), (x509)) \
	X(const ASN1_TIME *, X509_get0_notBefore, (const X509 *x509), (x509))

#define HTTPD_FUNCTIONS(X) \
	X(enum MHD_Result, MHD_add_connection, \
	  (struct MHD_Daemon *daemon, MHD_socket fd, const struct sockaddr *peer, socklen_t size), \
	  (daemon, fd, peer, size)) \
	X(enum MHD_Result, MHD_add_response_header, \
	  (struct MHD_Response *response, const char *name, const char *value), \
	  (response, name, value)) \
	X(struct MHD_Response *, MHD_create_response_from_buffer, \
	  (size_t size, void *bytes, enum MHD_ResponseMemoryMode mode), (size, bytes, mode)) \
	X(struct MHD_Response *, MHD_create_response_from_callback, \
	  (uint64_t size, size_t block, MHD_ContentReaderCallback reader, void *context, \
	   MHD_ContentReaderFreeCallback release), (size, block, reader, context, release)) \
	X(struct MHD_Response *, MHD_create_response_from_fd64, (uint64_t size, int fd), (size, fd)) \
	X(void, MHD_destroy_response, (struct MHD_Response *response), (response)) \
	X(int, MHD_get_connection_values, \
	  (struct MHD_Connection *connection, enum MHD_ValueKind kind, MHD_KeyValueIterator each, \
	   void *context), (connection, kind, each, context)) \
	X(enum MHD_Result, MHD_get_timeout, (struct MHD_Daemon *daemon, MHD_UNSIGNED_LONG_LONG *ms), \
	  (daemon, ms)) \
	X(const char *, MHD_lookup_connection_value, \
	  (struct MHD_Connection *connection, enum MHD_ValueKind kind, const char *key), \
	  (connection, kind, key)) \
	X(enum MHD_Result, MHD_queue_response, \
	  (struct MHD_Connection *connection, unsigned status, struct MHD_Response *response), \
	  (connection, status, response)) \
	X(void, MHD_resume_connection, (struct MHD_Connection *connection), (connection)) \
	X(enum MHD_Result, MHD_run, (struct MHD_Daemon *daemon), (daemon)) \
	X(void, MHD_stop_daemon, (struct MHD_Daemon *daemon), (daemon)) \
	X(void, MHD_suspend_connection, (struct MHD_Connection *connection), (connection))

/* These are written out at the end. */
#define OTHER_CURL_FUNCTIONS(X) \
	X(, curl_global_init, , ) \
	X(, curl_easy_getinfo, , ) \
	X(, curl_easy_setopt, , ) \
	X(, curl_multi_setopt, , )
#define OTHER_HTTPD_FUNCTIONS(X) \
	X(, MHD_get_connection_info, , ) \
	X(, MHD_get_daemon_info, , ) \
	X(, MHD_set_panic_func, , ) \
	X(, MHD_start_daemon_va, , )
/* clang-format on */

#if CURL_AT_LEAST_VERSION(8, 0, 0)
#define URL_TO_READ const CURLU
#else
#define URL_TO_READ CURLU
#endif

/* Only the two loaders write these, once. */
static struct uf_error client_failure, server_failure;
static struct {
	CURL_FUNCTIONS(UF_POINTER)
	OTHER_CURL_FUNCTIONS(UF_POINTER)
	CRYPTO_FUNCTIONS(UF_POINTER)
	HTTPD_FUNCTIONS(UF_POINTER)
	OTHER_HTTPD_FUNCTIONS(UF_POINTER)
} real;

static void load_client(void)
{
	struct uf_error failure = { 0 };
	void *library = uf_found(dlopen(LIBCURL, RTLD_LAZY), &failure);

	CURL_FUNCTIONS(UF_BIND)
	OTHER_CURL_FUNCTIONS(UF_BIND)
	library = uf_found(dlopen(LIBCRYPTO, RTLD_LAZY), &failure);
	CRYPTO_FUNCTIONS(UF_BIND)
	client_failure = failure;
}

static void load_server(void)
{
	struct uf_error failure = { 0 };
	void *library = uf_found(dlopen(LIBHTTPD, RTLD_LAZY), &failure);

	HTTPD_FUNCTIONS(UF_BIND)
	OTHER_HTTPD_FUNCTIONS(UF_BIND)
	server_failure = failure;
	if (*failure.text)
		uf_log(UF_LOG_ERROR, "libmicrohttpd is needed to serve HTTP: %s", failure.text);
}

static bool has_server(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_server);
	return !*server_failure.text;
}

int uf_libraries_load(struct uf_error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_client);
	if (!*client_failure.text)
		return 0;
	return uf_fail(err, -ELIBACC, "libcurl and libcrypto are needed to reach a cluster: %s",
		       client_failure.text);
}

CURL_FUNCTIONS(UF_FORWARD)
CRYPTO_FUNCTIONS(UF_FORWARD)
HTTPD_FUNCTIONS(UF_FORWARD)

/* A client calls this before anything else here, and gives up if it fails. */
CURLcode curl_global_init(long flags)
{
	struct uf_error err;

	return uf_libraries_load(&err) < 0 ? CURLE_FAILED_INIT : real.curl_global_init(flags);
}

CURLcode curl_easy_getinfo(CURL *easy, CURLINFO info, ...)
{
	va_list args;

	va_start(args, info);
	void *value = va_arg(args, void *);
	va_end(args);
	return real.curl_easy_getinfo(easy, info, value);
}

/* An option's number tells the type of its value. k8s-sync sets none that takes a curl_off_t. */
#define SET(setopt, handle, option, args)                                                     \
	((option) < CURLOPTTYPE_OBJECTPOINT ? real.setopt(handle, option, va_arg(args, long)) \
					    : real.setopt(handle, option, va_arg(args, void *)))

/* NOLINTBEGIN(bugprone-branch-clone): it overlooks the types. */
CURLcode curl_easy_setopt(CURL *easy, CURLoption option, ...)
{
	va_list args;

	va_start(args, option);
	CURLcode code = SET(curl_easy_setopt, easy, option, args);
	va_end(args);
	return code;
}

CURLMcode curl_multi_setopt(CURLM *multi, CURLMoption option, ...)
{
	va_list args;

	va_start(args, option);
	CURLMcode code = SET(curl_multi_setopt, multi, option, args);
	va_end(args);
	return code;
}
/* NOLINTEND(bugprone-branch-clone) */

/* A server calls these two before anything else of that library, and gives up if they fail. */
void MHD_set_panic_func(MHD_PanicCallback on_panic, void *context)
{
	if (has_server())
		real.MHD_set_panic_func(on_panic, context);
}

struct MHD_Daemon *MHD_start_daemon(unsigned int flags, uint16_t port,
				    MHD_AcceptPolicyCallback admits, void *admits_context,
				    MHD_AccessHandlerCallback answer, void *context, ...)
{
	va_list args;

	if (!has_server()) {
		errno = ELIBACC;
		return NULL;
	}
	va_start(args, context);

	struct MHD_Daemon *daemon = real.MHD_start_daemon_va(flags, port, admits, admits_context,
							     answer, context, args);

	va_end(args);
	return daemon;
}

/* No question that k8s-sync asks takes an argument. */
const union MHD_ConnectionInfo *MHD_get_connection_info(struct MHD_Connection *connection,
							enum MHD_ConnectionInfoType question, ...)
{
	return real.MHD_get_connection_info(connection, question);
}

const union MHD_DaemonInfo *MHD_get_daemon_info(struct MHD_Daemon *daemon,
						enum MHD_DaemonInfoType question, ...)
{
	return real.MHD_get_daemon_info(daemon, question);
}
