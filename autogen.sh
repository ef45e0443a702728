#!/bin/sh
# Generates 'configure' in a checkout. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
mkdir -p .aux/m4
exec autoreconf --install --warnings=all
