/* A stand-in for libmlx5 and libibverbs, with these adapters:
 *
 *   mlx5_0  places all out of order, and on port 1 has adaptive routing on SL 1 and SL 8
 *   mlx5_1  places reads and writes out of order, and has no mask of service levels
 *   mlx5_2  has every capability but those of out-of-order placement
 *   mlx5_3  cannot be opened
 *   mlx5_4  refuses all commands */
#pragma GCC visibility push(default)
#include <infiniband/mlx5dv.h>
#pragma GCC visibility pop

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#undef ibv_get_device_list

enum { N_DEVICES = 5, HEADER = 16 };

static struct ibv_device devices[N_DEVICES] = {
	{ .name = "mlx5_0" }, { .name = "mlx5_1" }, { .name = "mlx5_2" },
	{ .name = "mlx5_3" }, { .name = "mlx5_4" },
};

struct ibv_device **ibv_get_device_list(int *n)
{
	struct ibv_device **list = calloc(N_DEVICES + 1, sizeof(struct ibv_device *));

	for (int i = 0; list && i < N_DEVICES; i++)
		list[i] = &devices[i];
	if (n)
		*n = N_DEVICES;
	return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
	free(list);
}

const char *ibv_get_device_name(struct ibv_device *device)
{
	return device->name;
}

struct ibv_context *mlx5dv_open_device(struct ibv_device *device, struct mlx5dv_context_attr *attr)
{
	if (device == &devices[3] || attr->flags != MLX5DV_CONTEXT_FLAGS_DEVX) {
		errno = EACCES;
		return NULL;
	}

	struct ibv_context *context = calloc(1, sizeof(*context));

	if (context)
		context->device = device;
	return context;
}

int ibv_close_device(struct ibv_context *context)
{
	free(context);
	return 0;
}

static void answer_caps(long device, uint8_t *caps, size_t size)
{
	memset(caps, device == 2 ? 0xff : 0, size);
	if (device == 0)
		caps[39] = 0x80;
	caps[57] ^= 0x20;
	if (device != 1)
		caps[102] ^= 0x08;
}

int mlx5dv_devx_general_cmd(struct ibv_context *context, const void *in, size_t inlen, void *out,
			    size_t outlen)
{
	static const uint8_t caps_query[HEADER] = { 0x01, 0x00, [7] = 1 };
	static const uint8_t vport_query[HEADER] = { 0x07, 0x62, [9] = 1 };
	long device = context->device - devices;
	uint8_t *body = (uint8_t *)out + HEADER;

	if (device == 4 || inlen != HEADER || outlen < HEADER + 508)
		return EINVAL;
	memset(out, 0, outlen);
	if (!memcmp(in, caps_query, HEADER))
		answer_caps(device, body, outlen - HEADER);
	else if (!memcmp(in, vport_query, HEADER))
		memcpy(body + 82, (uint8_t[]){ 0x01, 0x02 }, 2);
	else
		return EINVAL;
	return 0;
}
