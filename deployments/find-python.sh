#!/bin/sh
# Prints a Python of the first of the given versions that is installed and can make a venv.
usable='import ensurepip, sys; sys.exit("%d.%d" % sys.version_info[:2] != sys.argv[1])'
for version; do
    for python in python3 "python$version" \
        "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python3 \
        "$HOME/.local/share/uv/python/cpython-$version".*/bin/python3; do
        "$python" -c "$usable" "$version" 2>/dev/null && command -v "$python" && exit
    done
done
exit 1
