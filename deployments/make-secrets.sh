#!/bin/sh
# Makes a password and a TLS certificate for the NATS server, in a new folder.
set -eu

if [ $# -lt 1 ]; then
    echo "usage: $0 FOLDER [NAME_OR_ADDRESS_OF_THE_SERVER]..." >&2
    exit 2
fi
folder=$1
shift
names="DNS:nats,DNS:localhost,IP:127.0.0.1"
for name in "$@"; do
    case $name in
        "" | *[!A-Za-z0-9.:-]*) echo "$0: '$name' is no host name or address" >&2; exit 2 ;;
        *:*) names="$names,IP:$name" ;;
        *[!0-9.]*) names="$names,DNS:$name" ;;
        *) names="$names,IP:$name" ;;
    esac
done

# The folder keeps others out. Its files stay readable, for containers that run as other users.
mkdir -m 700 -- "$folder"
trap 'rm -r -- "$folder"' EXIT

certificate() {
    said=$(openssl req -x509 -days 3650 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 "$@" 2>&1) \
        || { echo "$said" >&2; exit 1; }
}
certificate -subj "/CN=tourgraph CA" -keyout "$folder/ca.key" -out "$folder/ca.pem" \
    -addext "keyUsage=critical,keyCertSign"
certificate -subj "/CN=nats" -keyout "$folder/server.key" -out "$folder/server.pem" \
    -CA "$folder/ca.pem" -CAkey "$folder/ca.key" -addext "subjectAltName=$names" \
    -addext "basicConstraints=critical,CA:FALSE" -addext "extendedKeyUsage=serverAuth"
rm -- "$folder/ca.key"  # So that nobody can make another certificate that the clients trust.

password=$(openssl rand -hex 24)
echo "PASSWORD: \"$password\"" >"$folder/password.conf"
echo "TOURGRAPH_WORKERS_PASSWORD=$password" >"$folder/secrets.env"
chmod 644 -- "$folder"/*
trap - EXIT
