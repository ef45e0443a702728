# shellcheck shell=bash
# What contrib/install-deps, contrib/quickstart, tests/run and .ci/ share.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}
jobs=$(nproc)

# The distribution's packages serve its own Python, not one that is first on PATH.
python=${PYTHON:-$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)}

say() {
	printf '\n==> %s\n' "$*"
}

warn() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	warn "$@"
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

# can_be_root WHY: succeeds for root, or once sudo has let the user in.
can_be_root() {
	((EUID == 0)) && return
	have sudo || return
	warn "using sudo $1"
	sudo true
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

# quietly LOG COMMAND...: adds the output to LOG, and shows its end only on failure.
quietly() {
	local log=$1
	shift
	"$@" >>"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "'$*' failed; the whole log is in $log"
}

# configure_in NAME [OPTION...]: configures build/NAME, to install in build/NAME/prefix.
# Once there is a Makefile, it keeps itself up to date.
configure_in() {
	local dir=$top/build/$1
	shift
	mkdir -p "$dir"
	: >"$dir/build.log"
	if [[ ! -f $dir/Makefile ]]; then
		quietly "$dir/build.log" "$top/autogen.sh"
		quietly "$dir/build.log" env -C "$dir" ../../configure --prefix="$dir/prefix" "$@"
	fi
}

# build NAME [OPTION...]: configures, builds and installs.
build() {
	say "Building in build/$1"
	configure_in "$@"
	quietly "$top/build/$1/build.log" make -C "$top/build/$1" -j "$jobs" install
}

# in_lab NAME ARGUMENT...: runs Python with the lab and the product of build/NAME.
# That is as root if possible: nobody else can make the namespaces of the RoCE hosts.
in_lab() {
	local dir=$top/build/$1
	shift
	local command=(env PATH="$PATH" XDG_CACHE_HOME="$cache"
		PYTHONPATH="$top/contrib/lab" PYTHONDONTWRITEBYTECODE=1
		UNIFABRIC_BUILD="$dir" UNIFABRIC_PREFIX="$dir/prefix"
		UNIFABRIC_CORPUS="${UNIFABRIC_CORPUS:-}" "$python" "$@")
	if can_be_root "for network namespaces"; then
		as_root "${command[@]}"
	else
		"${command[@]}"
	fi
}
