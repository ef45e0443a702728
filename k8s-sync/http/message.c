#include "k8s-sync/http/message.h"

unsigned int uf_http_refuse(FILE *body, unsigned int status, const char *why)
{
	fseek(body, 0, SEEK_SET);
	fprintf(body, "{\"error\":\"%s\"}\n", why);
	return status;
}
