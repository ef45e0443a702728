#include "opensm-plugin/mailbox.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/timing.h"
#include "k8s-sync/clock.h"

int uf_mailbox_open(struct uf_mailbox *mailbox)
{
	*mailbox = (struct uf_mailbox){ .mutex = PTHREAD_MUTEX_INITIALIZER,
					.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return mailbox->bell < 0 ? -errno : 0;
}

void uf_mailbox_close(struct uf_mailbox *mailbox)
{
	uf_subnet_free(mailbox->mail.subnet);
	if (mailbox->bell >= 0)
		close(mailbox->bell);
	pthread_mutex_destroy(&mailbox->mutex);
}

void uf_mailbox_tell_subnet(struct uf_mailbox *mailbox, enum uf_news news, struct uf_subnet *subnet,
			    const struct uf_sweep *sweep)
{
	struct uf_mail *mail = &mailbox->mail;
	struct uf_subnet *outdated = NULL;

	pthread_mutex_lock(&mailbox->mutex);
	if (news & UF_NEWS_OF_SWEEP_END) {
		outdated = mail->subnet;
		mail->subnet = subnet;
		mail->news &= ~UF_NEWS_SWEEPING;
	}
	if (sweep)
		mail->sweep = *sweep;
	if (news == UF_NEWS_SUBNET_UP)
		mail->news &= ~(UF_NEWS_STANDBY | UF_NEWS_CUT_OFF);
	mail->news |= news;
	pthread_mutex_unlock(&mailbox->mutex);
	uf_subnet_free(outdated);
	eventfd_write(mailbox->bell, 1);
}

void uf_mailbox_tell(struct uf_mailbox *mailbox, enum uf_news news)
{
	uf_mailbox_tell_subnet(mailbox, news, NULL, NULL);
}

void uf_mailbox_tell_trap(struct uf_mailbox *mailbox, uint16_t lid, uint64_t trap)
{
	struct uf_mail *mail = &mailbox->mail;

	pthread_mutex_lock(&mailbox->mutex);
	if (mail->n_lids < UF_COUNT(mail->lids))
		mail->lids[mail->n_lids++] = lid;
	mail->trap = MAX(mail->trap, trap);
	pthread_mutex_unlock(&mailbox->mutex);
	eventfd_write(mailbox->bell, 1);
}

struct uf_mail uf_mailbox_wait(struct uf_mailbox *mailbox, int fd, int64_t until_ms)
{
	struct pollfd fds[] = { { .fd = mailbox->bell, .events = POLLIN },
				{ .fd = fd, .events = POLLIN } };
	eventfd_t rings;

	poll(fds, UF_COUNT(fds),
	     until_ms == UF_NEVER ? -1 : (int)MAX(until_ms - uf_monotonic_ms(), 0));
	eventfd_read(mailbox->bell, &rings);
	pthread_mutex_lock(&mailbox->mutex);

	struct uf_mail mail = mailbox->mail;

	mailbox->mail = (struct uf_mail){ 0 };
	pthread_mutex_unlock(&mailbox->mutex);
	return mail;
}

bool uf_mailbox_has(struct uf_mailbox *mailbox, unsigned news)
{
	pthread_mutex_lock(&mailbox->mutex);

	bool has = mailbox->mail.news & news;

	pthread_mutex_unlock(&mailbox->mutex);
	return has;
}
