/* Kubeconfigs, and their renewal on a clock of our own. What needs real certificates or a server is
 * in tests/integration/test_credentials.py. */
#include "tests/unit/unit.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"
#include "k8s-sync/client/credentials.h"
#include "k8s-sync/client/exec.h"

#define SERVER "server: 'https://127.0.0.1:1'"
#define V1 "client.authentication.k8s.io/v1"
#define EXEC "exec: {apiVersion: " V1 ", command: /bin/sh, args: [plugin]}"
#define ANSWER(status) \
	"{\"kind\":\"ExecCredential\",\"apiVersion\":\"" V1 "\",\"status\":{" status "}}"

static char folder[] = "/tmp/unifabric-test-XXXXXX";
static struct uf_access loaded;
static struct uf_error err;

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	require(file);
	fputs(text, file);
	fclose(file);
}

static const char *kubeconfig(const char *cluster, const char *user)
{
	char text[2048];

	snprintf(text, sizeof(text),
		 "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n"
		 "clusters: [{name: c, cluster: {%s}}]\nusers: [{name: u, user: {%s}}]\n",
		 cluster, user);
	write_file("config", text);
	return "config";
}

static void load(const char *path, const char *context)
{
	uf_arena_free(&loaded.arena);
	if (uf_access_load(path, context, &loaded, &err) < 0)
		fail_msg("%s", err.text);
}

static void refused(const char *path, const char *message)
{
	struct uf_access access;

	assert_true(uf_access_load(path, NULL, &access, &err) < 0);
	assert_contains(err.text, message);
	assert_null(strstr(err.text, "hunter2"));
}

TEST(the_first_file_to_define_a_name_wins)
{
	mkdir("sub", 0700);
	write_file("a", "clusters: null\npreferences: {}\ncurrent-context: ''\n"
			"users:\n- {name: other, user: {token: from-a}}\n");
	write_file("sub/token", "\xef\xbb\xbf"
				"from-file\r\n");
	write_file("sub/b",
		   "{\"current-context\": \"x\", \"users\": [\n"
		   "\t{\"name\": \"other\", \"user\": {\"token\": \"from-b\"}},\n"
		   "\t{\"name\": \"u\", \"user\": {\"token\": \"t\", \"tokenFile\": \"token\"}}]}");
	write_file("c",
		   "current-context: y\nclusters: [{name: c, cluster: {" SERVER "}}]\ncontexts:\n"
		   "- {name: x, context: &x {cluster: c, user: u}}\n"
		   "- {name: y, context: {<<: *x, user: other}}\n");
	setenv("KUBECONFIG", "missing::a:sub/b:c", 1);
	load(NULL, NULL);
	assert_string_equal(loaded.identity.token, "from-file");
	load(NULL, "y");
	assert_string_equal(loaded.identity.token, "from-a");
	setenv("KUBECONFIG", "missing", 1);
	refused(NULL, "KUBECONFIG is missing, and no such file exists");
	unsetenv("KUBECONFIG");
}

TEST(the_last_resort_is_the_home_folder)
{
	refused(NULL, "no cluster is configured");
	mkdir(".kube", 0700);
	rename(kubeconfig(SERVER, "token: home"), ".kube/config");
	load(NULL, NULL);
	assert_string_equal(loaded.identity.token, "home");
	refused("missing", "missing: No such file");
}

TEST(urls_are_made_ready_for_libcurl)
{
	load(kubeconfig("server: '127.0.0.1:1/k8s/c-1/', proxy-url: 'socks5://127.0.0.1:2'", ""),
	     NULL);
	assert_string_equal(loaded.url, "https://127.0.0.1:1/k8s/c-1");
	assert_string_equal(loaded.proxy, "socks5h://127.0.0.1:2");
	load(kubeconfig("server: 'https://[::1]', tls-server-name: api.test", ""), NULL);
	assert_string_equal(loaded.server, "https://[::1]");
	assert_string_equal(loaded.url, "https://api.test");
	assert_string_equal(loaded.connect_to, "::[::1]:443");
	load(kubeconfig("server: 'http://127.0.0.1:1'", "token: t"), NULL);
	assert_null(loaded.identity.token);
}

TEST(a_bad_kubeconfig_names_line_and_cause_but_no_secret)
{
	static const char *const bad[][3] = {
		{ "", "", "config:3: the cluster has no server" },
		{ "server: [a]", "", "server: expected a single value" },
		{ "server: 'ftp://h'", "", "not a URL" },
		{ "server: 'https://me:hunter2@h'", "", "basic authentication" },
		{ SERVER ", proxy-url: 'me:hunter2@h'", "", "proxy-url must start" },
		{ SERVER ", certificate-authority: ca", "",
		  "certificate-authority: ./ca: No such" },
		{ SERVER ", certificate-authority-data: 'a!'", "", "not valid base64" },
		{ SERVER ", certificate-authority-data: YWJj", "", "not a PEM certificate" },
		{ SERVER ", insecure-skip-tls-verify: perhaps", "", "neither true nor false" },
		{ SERVER, "auth-provider: {name: oidc}",
		  "config:4: auth-provider is not supported" },
		{ SERVER, "username: me, password: hunter2", "basic authentication" },
		{ SERVER, "token: \"hunter2\\r\\nHost: x\"", "the token holds" },
		{ SERVER, "tokenFile: /dev/null", "/dev/null is empty" },
		{ SERVER, "client-key-data: '-----BEGIN hunter2'", "must be encoded" },
		{ SERVER, "client-certificate-data: YWJj", "key is missing" },
		{ SERVER, "as: \"a\\nb\"", "line break" },
		{ SERVER, "as: a, as-user-extra: {k: [v]}", "as-user-extra is not supported" },
		{ SERVER, "exec: {apiVersion: " V1 "}", "no command" },
		{ SERVER, "exec: {command: a, apiVersion: " V1 "alpha1}", "apiVersion of exec" },
	};

	for (size_t i = 0; i < UF_COUNT(bad); i++)
		refused(kubeconfig(bad[i][0], bad[i][1]), bad[i][2]);
	write_file("config", "");
	refused("config", "no current-context");
	write_file("config", "hunter2");
	refused("config", "not a kubeconfig");
	write_file("config", "contexts: [{name: a}, {name: b}]\ncurrent-context: x");
	refused("config", "config:2: there is no context \"x\" (contexts: a, b)");
}

TEST(a_plugins_answer_is_checked)
{
	static const char *const bad[][2] = {
		{ NULL, "did not print an ExecCredential" },
		{ "{\"kind\":\"ExecCredential\",\"apiVersion\":\"v0\"}", "apiVersion \"v0\"" },
		{ ANSWER(""), "neither a token nor" },
		{ ANSWER("\"token\":\"t\",\"expirationTimestamp\":\"soon\""), "RFC 3339" },
	};
	struct uf_exec_config config = { .api_version = V1 };
	struct uf_identity identity;
	int64_t expires_ms;

	for (size_t i = 0; i < UF_COUNT(bad); i++) {
		assert_true(uf_exec_parse(&loaded.arena, &config, bad[i][0], &identity, &expires_ms,
					  &err) < 0);
		assert_contains(err.text, bad[i][1]);
	}
	require(!uf_exec_parse(
		&loaded.arena, &config,
		ANSWER("\"token\":\"t\",\"expirationTimestamp\":\"1970-01-01T02:00:07.5+02:00\""),
		&identity, &expires_ms, &err));
	assert_int_equal(expires_ms, 7500);
}

static void open_credentials(struct uf_credentials *c, const char *user)
{
	struct uf_client_options options = { .kubeconfig = kubeconfig(SERVER, user) };

	require(!uf_credentials_open(c, &options, 0, &err));
}

/* Returns the token, or else the error. */
static const char *token_at(struct uf_credentials *c, int64_t now_ms)
{
	const struct uf_identity *identity;
	int rc;

	while ((rc = uf_credentials_get(c, now_ms, &identity, &err)) == -EAGAIN) {
		usleep(1000);
		uf_credentials_run(c, now_ms);
	}
	return rc < 0 ? err.text : identity->token;
}

TEST(files_are_read_again_each_minute_and_after_a_refusal)
{
	struct uf_credentials c;

	write_file("token", "one");
	open_credentials(&c, "tokenFile: token");
	write_file("token", "two");
	assert_string_equal(token_at(&c, UF_MINUTE - 1), "one");
	assert_string_equal(token_at(&c, UF_MINUTE), "two");
	write_file("token", "three");
	uf_credentials_doubt_identity(&c, UF_MINUTE);
	assert_string_equal(token_at(&c, UF_MINUTE + UF_SECOND), "three");
	unlink("token");
	assert_string_equal(token_at(&c, 3 * UF_MINUTE), "three");
	kubeconfig("server: 'https://127.0.0.1:2'", "token: elsewhere");
	assert_string_equal(token_at(&c, 5 * UF_MINUTE), "three");
	kubeconfig(SERVER, "token: four");
	assert_string_equal(token_at(&c, 7 * UF_MINUTE), "four");
	uf_credentials_close(&c);
}

TEST(a_plugin_runs_again_only_after_a_refusal_or_expiry)
{
	struct uf_credentials c;

	open_credentials(&c, EXEC);
	write_file("plugin", "echo '" ANSWER("\"token\":\"one\"") "'");
	assert_string_equal(token_at(&c, 5), "one");
	write_file(
		"plugin",
		"echo '" ANSWER(
			"\"token\":\"two\",\"expirationTimestamp\":\"2001-01-01T00:00:00Z\"") "'");
	uf_credentials_doubt_identity(&c, 4);
	assert_string_equal(token_at(&c, UF_HOUR), "one");
	uf_credentials_doubt_identity(&c, 5);
	assert_string_equal(token_at(&c, UF_HOUR), "two");
	write_file("plugin", "echo log in first >&2; exit 3");
	assert_string_equal(token_at(&c, 2 * UF_HOUR),
			    "credential plugin /bin/sh: exited with status 3: log in first");
	write_file("plugin", "yes");
	assert_contains(token_at(&c, 2 * UF_HOUR + 1), "status 3");
	assert_contains(token_at(&c, 3 * UF_HOUR), "printed more than the limit");
	uf_credentials_close(&c);
}

TEST(a_plugin_that_hangs_is_killed)
{
	const struct uf_identity *identity;
	struct uf_credentials c;

	open_credentials(&c, EXEC);
	write_file("plugin", "exec sleep 600");
	assert_int_equal(uf_credentials_get(&c, 0, &identity, &err), -EAGAIN);

	pid_t pid = c.plugin.child.pid;
	int status;

	uf_credentials_run(&c, UF_MINUTE);
	assert_contains(token_at(&c, UF_MINUTE), "did not finish in time");
	assert_true(waitpid(pid, &status, 0) < 0 || WIFSIGNALED(status));
	uf_credentials_close(&c);
}

TEST(a_plugin_works_where_sigchld_is_ignored)
{
	struct uf_credentials c;

	open_credentials(&c, EXEC);
	write_file("plugin", "echo '" ANSWER("\"token\":\"one\"") "'");
	signal(SIGCHLD, SIG_IGN);
	assert_string_equal(token_at(&c, 0), "one");
	signal(SIGCHLD, SIG_DFL);
	uf_credentials_close(&c);
}

static int enter_folder(void **state UF_UNUSED)
{
	unsetenv("KUBECONFIG");
	unsetenv("KUBERNETES_SERVICE_HOST");
	return !mkdtemp(folder) || chdir(folder) || setenv("HOME", folder, 1);
}

static int remove_one(const char *path, const struct stat *status UF_UNUSED, int type UF_UNUSED,
		      struct FTW *walk UF_UNUSED)
{
	return remove(path);
}

static int remove_folder(void **state UF_UNUSED)
{
	uf_arena_free(&loaded.arena);
	return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_file_to_define_a_name_wins),
		cmocka_unit_test(the_last_resort_is_the_home_folder),
		cmocka_unit_test(urls_are_made_ready_for_libcurl),
		cmocka_unit_test(a_bad_kubeconfig_names_line_and_cause_but_no_secret),
		cmocka_unit_test(a_plugins_answer_is_checked),
		cmocka_unit_test(files_are_read_again_each_minute_and_after_a_refusal),
		cmocka_unit_test(a_plugin_runs_again_only_after_a_refusal_or_expiry),
		cmocka_unit_test(a_plugin_that_hangs_is_killed),
		cmocka_unit_test(a_plugin_works_where_sigchld_is_ignored),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
