#include "opensm-plugin/tally.h"

void uf_tally_sweep(struct uf_tally *tally, int64_t took_ns, int64_t our_ns)
{
	struct uf_figures *figures = &tally->figures;

	pthread_mutex_lock(&tally->mutex);
	figures->sweeps++;
	figures->sweeps_ns += took_ns;
	figures->last_sweep_ns = took_ns;
	figures->our_ns += our_ns;
	pthread_mutex_unlock(&tally->mutex);
}

static struct uf_trap_count *find_count(struct uf_figures *figures, uint16_t number)
{
	for (size_t i = 0; i < figures->n_traps; i++)
		if (figures->traps[i].number == number)
			return &figures->traps[i];
	return NULL;
}

static void count_trap(struct uf_figures *figures, uint16_t number)
{
	if (figures->n_traps + 1 >= UF_COUNT(figures->traps) && !find_count(figures, number))
		number = UF_OTHER_TRAP;

	struct uf_trap_count *count =
		find_count(figures, number) ?: &figures->traps[figures->n_traps++];

	count->number = number;
	count->count++;
}

/* Those before the first sweep's end come of bringing the subnet up. */
void uf_tally_trap(struct uf_tally *tally, const struct uf_trap *trap, int64_t now_ms)
{
	struct uf_figures *figures = &tally->figures;

	pthread_mutex_lock(&tally->mutex);
	count_trap(figures, trap->number);
	if (figures->sweeps && uf_trap_is_news(trap->number)) {
		if (figures->n_news < UF_COUNT(figures->news) &&
		    uf_trap_limit_admits(&tally->limit, trap, now_ms))
			figures->news[figures->n_news++] = *trap;
		else
			figures->untold_traps++;
	}
	pthread_mutex_unlock(&tally->mutex);
}

void uf_tally_reading(struct uf_tally *tally, const struct uf_reading *reading, int64_t interval_ms)
{
	pthread_mutex_lock(&tally->mutex);
	if (!tally->figures.passes || reading->at_ms - tally->marker_ms > interval_ms * 5 / 2)
		tally->marker = reading->key;
	if (!uf_port_key_compare(tally->marker, reading->key)) {
		tally->marker_ms = reading->at_ms;
		tally->figures.passes++;
	}
	pthread_mutex_unlock(&tally->mutex);
}

struct uf_figures uf_tally_take(struct uf_tally *tally)
{
	pthread_mutex_lock(&tally->mutex);

	struct uf_figures figures = tally->figures;

	tally->figures.n_news = 0;
	pthread_mutex_unlock(&tally->mutex);
	return figures;
}
