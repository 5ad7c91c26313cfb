#!/bin/sh
# Unpacks Debian trixie's Blender into FOLDER. FOLDER/blender and FOLDER/python3 then run on this machine's files.
# Needs root and apt. Debian's torch, numba and scipy come with it, so this Blender takes the zip that has no wheels.
set -eu
if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "Unpacking a real Blender needs root on Debian. make test needs neither." >&2
    exit 1
fi
mkdir -p "${1:?usage: debian_blender.sh FOLDER}"
folder=$(cd "$1" && pwd)
export DEBIAN_FRONTEND=noninteractive

apt-get update -qq
apt-get install -y -qq --no-install-recommends mmdebstrap xvfb xauth >/dev/null
# shellcheck disable=SC2016  # apt fills these in
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1)
[ -n "$mirror" ] || { echo "apt knows no Debian mirror." >&2; exit 1; }

# Unpacking without configuring takes a fraction of the time, and Blender needs little of what that leaves undone.
rm -rf "$folder/root"
mmdebstrap --quiet --variant=extract \
    --include=blender,python3-numba,python3-numpy,python3-requests,python3-scipy,python3-torch,python3-platformdirs,python3-pytest \
    --include=python3-threadpoolctl,libgl1-mesa-dri,libglx-mesa0,libegl1,libsm6,libopenblas0-pthread,libc-bin,dash \
    trixie "$folder/root" "deb $mirror trixie main"
root=$folder/root
cp /etc/passwd /etc/group "$root/etc"
touch "$root/etc/mtab"
(cd "$root" && ls -d usr/lib/*/openblas-pthread usr/lib/*/pulseaudio) | sed 's|^|/|' >"$root/etc/ld.so.conf.d/unconfigured.conf"
chroot "$root" /usr/sbin/ldconfig

# The mounts are private to the process, so every other path means what it does outside.
cat >"$folder/blender" <<'SCRIPT'
#!/bin/sh
root=$(dirname "$(readlink -f "$0")")/root
enter='mount --bind "$0/etc" /etc; mount --bind "$0/usr" /usr; PATH=/usr/bin exec "$@"'
exec unshare --mount sh -ec "$enter" "$root" "$(basename "$0")" "$@"
SCRIPT
chmod +x "$folder/blender"
ln -sf blender "$folder/python3"
