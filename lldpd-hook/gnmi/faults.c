/* Why a call failed, and what the operator can do. The same fault always gets the same text. */
#include <string.h>

#include "common/base/text.h"
#include "lldpd-hook/gnmi/grpc.h"

enum {
	GRPC_DEADLINE_EXCEEDED = 4,
	GRPC_PERMISSION_DENIED = 7,
	GRPC_RESOURCE_EXHAUSTED = 8,
	GRPC_UNAVAILABLE = 14,
	GRPC_UNAUTHENTICATED = 16,
};

static bool explain_status(const struct uf_rpc *rpc, struct uf_fault *fault)
{
	const struct uf_target *target = rpc->target;
	const char *said = uf_or(rpc->message, "no reason");

	switch (rpc->status) {
	case GRPC_UNAUTHENTICATED:
		uf_fault_set(fault, UF_UNAUTHENTICATED, "%s",
			     target->password || target->key
				     ? "The switch does not accept the credentials. Check the "
				       "Secret's username and password, or its tls.crt."
				     : "The switch wants credentials. Put them in a Secret, and "
				       "name it in spec.connection.gnmi.secretName.");
		return false;
	case GRPC_PERMISSION_DENIED:
		uf_fault_set(fault, UF_UNAUTHENTICATED,
			     "The switch denies access. Let the Secret's user read its interfaces "
			     "and LLDP tables over gNMI.");
		return false;
	case GRPC_DEADLINE_EXCEEDED:
	case GRPC_RESOURCE_EXHAUSTED:
	case GRPC_UNAVAILABLE:
		uf_fault_set(
			fault, UF_REFUSED,
			"The switch's gNMI service is busy or not ready (status %d: %s). Check "
			"its log and its limit on clients.",
			rpc->status, said);
		return true;
	default:
		uf_fault_set(
			fault, UF_UNSUPPORTED,
			"The switch serves the dialect %s by neither Subscribe nor Get (status "
			"%d: %s). Check spec.manufacturer, and that LLDP is enabled.",
			target->dialect->name, rpc->status, said);
		return true;
	}
}

static void explain_unreachable(const struct uf_rpc *rpc, struct uf_fault *fault)
{
	const char *address = rpc->target->address;
	long number = 0;

	curl_easy_getinfo(rpc->easy, CURLINFO_OS_ERRNO, &number);
	errno = number ? (int)number : EHOSTUNREACH;
	if (number == ECONNREFUSED)
		uf_fault_set(fault, UF_REFUSED,
			     "%s refuses the connection. Check that gNMI is enabled on the switch, "
			     "and spec.connection.gnmi.port.",
			     address);
	else
		uf_fault_set(fault, UF_UNREACHABLE,
			     "Cannot connect to %s: %m. Check spec.connection.host, and the route "
			     "to it from each hook that may lead.",
			     address);
}

/* Under TLS 1.3 a server judges our certificate after the handshake, and many then just hang up. */
static void explain_hang_up(const struct uf_rpc *rpc, struct uf_fault *fault)
{
	const struct uf_target *target = rpc->target;
	curl_off_t secured_us = 0;

	curl_easy_getinfo(rpc->easy, CURLINFO_APPCONNECT_TIME_T, &secured_us);
	if (target->tls == UF_TLS_NONE)
		uf_fault_set(fault, UF_HANDSHAKE_FAILED,
			     "%s does not answer gRPC in clear. If it uses TLS, set "
			     "spec.connection.gnmi.tls to verify or skip-verify.",
			     target->address);
	else if (strstr(rpc->detail, "alert") &&
		 (strstr(rpc->detail, "certificate") || strstr(rpc->detail, "unknown ca")))
		uf_fault_set(fault, UF_UNAUTHENTICATED,
			     "The switch wants a client certificate that it trusts. Put one in the "
			     "Secret's tls.crt and tls.key.");
	else if (secured_us)
		uf_fault_set(
			fault, UF_UNAUTHENTICATED,
			"The switch hangs up after the TLS handshake, as one does that wants a "
			"client certificate that it trusts. Check the Secret's tls.crt.");
	else
		uf_fault_set(fault, UF_HANDSHAKE_FAILED,
			     "The TLS handshake with %s fails. If it does not use TLS, set "
			     "spec.connection.gnmi.tls to none. If it does, it may want a client "
			     "certificate in the Secret.",
			     target->address);
}

bool uf_rpc_explain(const struct uf_rpc *rpc, CURLcode code, struct uf_fault *fault)
{
	long http = 0;

	curl_easy_getinfo(rpc->easy, CURLINFO_RESPONSE_CODE, &http);
	if (rpc->status >= 0)
		return explain_status(rpc, fault);
	/* A server that refuses before it has read the request then resets the stream, and libcurl
	 * may drop the status that came first. */
	if (code == CURLE_HTTP2_STREAM) {
		uf_fault_set(fault, UF_UNSUPPORTED,
			     "%s takes the connection, and resets the call. Check "
			     "spec.connection.gnmi.port and spec.manufacturer.",
			     rpc->target->address);
		return true;
	}
	if (http == 200 && code)
		uf_fault_set(fault, UF_UNREACHABLE,
			     "The connection to %s broke in the middle of a reply. Check the "
			     "switch's log.",
			     rpc->target->address);
	else if (http)
		uf_fault_set(fault, UF_UNSUPPORTED,
			     "%s answers with HTTP status %ld, and not as gRPC does. Check "
			     "spec.connection.gnmi.port.",
			     rpc->target->address, http);
	else if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_URL_MALFORMAT)
		uf_fault_set(fault, UF_UNREACHABLE,
			     "The switch's name cannot be resolved. Check spec.connection.host.");
	else if (code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT)
		explain_unreachable(rpc, fault);
	else if (code == CURLE_PEER_FAILED_VERIFICATION)
		uf_fault_set(fault, UF_BAD_CERTIFICATE,
			     "The switch's certificate is not trusted (%s). It must name "
			     "spec.connection.host, and its CA must be in the Secret's ca.crt.",
			     rpc->detail);
	else if (code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE)
		uf_fault_set(fault, UF_BAD_SECRET, "Mend the Secret's certificates: %s.",
			     uf_or(rpc->detail, curl_easy_strerror(code)));
	else
		explain_hang_up(rpc, fault);
	return false;
}

bool uf_rpc_is_too_much(const struct uf_rpc *rpc)
{
	return rpc->status == GRPC_PERMISSION_DENIED || rpc->status == GRPC_RESOURCE_EXHAUSTED;
}
