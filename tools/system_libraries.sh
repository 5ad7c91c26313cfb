#!/bin/sh
# The bpy wheel links to X11 and OpenGL even without a window, and Workbench renders through EGL.
# Installs those libraries when run as root with apt, and otherwise names the ones that are missing.
set -eu
[ "$(uname)" = Linux ] || exit 0

known=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p)
libraries="" packages=""
while read -r library package; do
    case "$known" in
        *"$library "*) ;;
        *) libraries="$libraries $library" packages="$packages $package" ;;
    esac
done <<LIST
libGL.so.1 libgl1
libSM.so.6 libsm6
libICE.so.6 libice6
libX11.so.6 libx11-6
libXext.so.6 libxext6
libXfixes.so.3 libxfixes3
libXi.so.6 libxi6
libxkbcommon.so.0 libxkbcommon0
libXrender.so.1 libxrender1
libEGL.so.1 libegl1
libEGL_mesa.so.0 libegl-mesa0 libgl1-mesa-dri
LIST
[ -n "$packages" ] || exit 0

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    # shellcheck disable=SC2086  # one word for each package
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
else
    echo "Blender needs these system libraries:$libraries" >&2
    echo "On Debian or Ubuntu: sudo apt-get install$packages" >&2
    exit 1
fi
