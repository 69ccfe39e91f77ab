#!/usr/bin/env bash
# Installs, on Debian, those programs that the tests need and that are missing. It starts no service.
# conda-forge's packages go to ~/.cache/bayplan/tools, through micromamba.
set -euo pipefail

readonly TOOLS="$HOME/.cache/bayplan/tools"
readonly KUBERNETES=1.34.3
readonly POLICY=/usr/sbin/policy-rc.d
PATH="$TOOLS/bin:$PATH"

has() { command -v "$1" >/dev/null; }
has_package() { [[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" == installed ]]; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
die() { echo "$1" >&2 && exit 1; }

install_from_debian() (
  local services=() packages=()
  has postgres || compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || services+=(postgresql)
  has prometheus-alertmanager || has alertmanager || services+=(prometheus-alertmanager)
  { has promtool && has prometheus; } || services+=(prometheus)
  has victoria-metrics || services+=(victoria-metrics)
  has chromium-headless-shell || packages+=(chromium-headless-shell)
  for name in fonts-dejavu-core fonts-inter e2fsprogs mount openssl; do has_package "$name" || packages+=("$name"); done
  packages+=("${services[@]}")
  ((${#packages[@]})) || return 0
  has apt-get || die "This is not Debian. Install the likes of these by hand: ${packages[*]}"

  # Debian starts a service as it installs it, unless this file says no.
  if [[ ! -e $POLICY ]]; then
    trap 'as_root rm -f "$POLICY"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$POLICY"
  fi
  echo "From Debian: ${packages[*]}"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "${packages[@]}" >/dev/null
  # Nor should they start at the next boot.
  if ((${#services[@]})) && [[ -d /run/systemd/system ]]; then as_root systemctl disable "${services[@]}"; fi
)

install_from_conda_forge() {
  local packages=() action=create
  has kube-apiserver || packages+=("kubernetes-server=$KUBERNETES")
  # A kubectl from elsewhere may be too far from the API server's version.
  [[ -x $TOOLS/bin/kubectl ]] || packages+=("kubernetes-client=$KUBERNETES")
  has etcd || packages+=(etcd)
  has helm || packages+=(kubernetes-helm)
  has docker-compose || packages+=(docker-compose)
  ((${#packages[@]})) || return 0
  has micromamba || die "micromamba is needed to install these from conda-forge: ${packages[*]}"

  echo "From conda-forge: ${packages[*]}"
  if [[ -d $TOOLS/conda-meta ]]; then action=install; fi
  micromamba "$action" --yes --quiet --prefix "$TOOLS" --override-channels --channel conda-forge "${packages[@]}"
}

install_from_debian
install_from_conda_forge
