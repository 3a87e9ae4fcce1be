# A new Debian 13 root with nginx, certbot, Pebble and a package of pinwatch, for the scripts that source this.
# It needs root and mmdebstrap.

host=api.example.com
stage=/srv/stage

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Only the making of the root uses the network. The rest has loopback alone, and its processes end with it.
make_root_and_enter() {
  local package script
  package=$(realpath -e "$1")
  script=$(realpath "$0")
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  chmod 755 "$root"
  # shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1.
  mmdebstrap --quiet --variant=apt \
    --include=nginx,certbot,pebble,aapt,android-framework-res,ca-certificates,curl,faketime,iproute2,jq,openssl \
    --customize-hook="upload ${package@Q} /tmp/pinwatch.deb" \
    --customize-hook='chroot "$1" apt-get install -y -qq /tmp/pinwatch.deb >/dev/null' trixie "$root"
  install -D --target-directory "$root$stage" "$script" "${BASH_SOURCE[0]}" "${script%/*}/../docs/tutorial.md"
  unshare --net --uts --pid --fork --kill-child --mount-proc="$root/proc" \
    chroot "$root" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "$stage/${script##*/}" --inside
}

trust() {
  cp "$1" "/usr/local/share/ca-certificates/$1.crt"
  update-ca-certificates >/dev/null 2>&1
}

await() {
  for _ in {1..100}; do
    if curl --silent --fail "$@"; then return; fi
    sleep 0.2
  done
  fail "no answer from ${*: -1}"
}

start_network() {
  ip link set lo up
  hostname web-1
  echo "127.0.0.1 localhost web-1 $host cdn.example.com acme.example.com alerts.example.com" >/etc/hosts
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 400 -subj /CN=services \
    -addext subjectAltName=DNS:acme.example.com,DNS:alerts.example.com -keyout services.key -out services.pem 2>/dev/null
  trust services.pem
}

start_ca() {
  cat >pebble.json <<JSON
{"pebble": {"listenAddress": "127.0.0.1:14000", "managementListenAddress": "127.0.0.1:15000",
            "certificate": "services.pem", "privateKey": "services.key", "certificateValidityPeriod": 7776000,
            "profiles": {"default": {"description": "90 days", "validityPeriod": 7776000}}}}
JSON
  PEBBLE_ALTERNATE_ROOTS=1 PEBBLE_VA_ALWAYS_VALID=1 PEBBLE_VA_NOSLEEP=1 PEBBLE_WFE_NONCEREJECT=0 \
    pebble -config pebble.json >pebble.log 2>&1 &
  await --output root.pem https://acme.example.com:15000/roots/0
  await --output other-root.pem https://acme.example.com:15000/roots/1
  trust root.pem
  trust other-root.pem
}

# It listens behind nginx, and writes each body to `alerts` with one member on a line.
start_alert_receiver() {
  python3 - <<'PYTHON' 2>receiver.log &
import http.server
import json


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open("alerts", "a") as file:
            print(json.dumps(body, indent=2), file=file)
        self.do_GET()


http.server.HTTPServer(("127.0.0.1", 8080), Receiver).serve_forever()
PYTHON
}

start_site() {
  certbot certonly --quiet --server https://acme.example.com:14000/dir --agree-tos --register-unsafely-without-email \
    --webroot --webroot-path /var/www/html --domain "$host"
  # Without a terminal, certbot would sleep for some minutes before it renews.
  echo 'no-random-sleep-on-renew = true' >>/etc/letsencrypt/cli.ini
  cat >/etc/nginx/conf.d/api.conf <<NGINX
server {
    listen 443 ssl;
    server_name $host;
    ssl_certificate /etc/letsencrypt/live/$host/fullchain.pem;
    ssl_certificate_key /etc/letsencrypt/live/$host/privkey.pem;
}
NGINX
  cat >/etc/nginx/conf.d/receiver.conf <<NGINX
server {
    listen 443 ssl;
    server_name alerts.example.com;
    ssl_certificate $stage/services.pem;
    ssl_certificate_key $stage/services.key;
    location / { proxy_pass http://127.0.0.1:8080; }
}
NGINX
  nginx
  await https://alerts.example.com/
}

pin_of() { openssl pkey -in "$1" -pubout -outform DER | openssl dgst -sha256 -binary | base64; }

# The app pins the served key and a backup. No phone has the test CA's root, so the app carries it.
# Its argument is more of its network security config.
make_app() {
  openssl genpkey -quiet -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out backup.key
  cat ./*root.pem | install -D /dev/stdin res/raw/test_ca.pem
  install -D /dev/stdin res/xml/network_security_config.xml <<XML
<network-security-config>
  <base-config>
    <trust-anchors><certificates src="system"/><certificates src="@raw/test_ca"/></trust-anchors>
  </base-config>
  <domain-config>
    <domain>$host</domain>
    <pin-set>
      <pin digest="SHA-256">$(pin_of "/etc/letsencrypt/live/$host/privkey.pem")</pin>
      <pin digest="SHA-256">$(pin_of backup.key)</pin>
    </pin-set>
  </domain-config>
  $1
</network-security-config>
XML
  cat >AndroidManifest.xml <<'XML'
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="com.example.shop" android:versionName="4.2">
  <application android:networkSecurityConfig="@xml/network_security_config"/>
</manifest>
XML
  aapt2 compile --dir res -o res.zip
  aapt2 link -I /usr/share/android-framework-res/framework-res.apk --manifest AndroidManifest.xml \
    --min-sdk-version 26 --target-sdk-version 34 -o /etc/pinwatch/shop.apk res.zip
}

# Runs the function that is named first in such a root. The other arguments are the script's.
on_clean_server() {
  if [[ ${2:-} == --inside && -d $stage ]]; then
    cd "$stage" || exit
    start_network
    start_ca
    start_alert_receiver
    start_site
    "$1"
  else
    [[ $# == 2 && -f $2 ]] || fail "usage: ${0##*/} PINWATCH.deb"
    ((EUID == 0)) || fail "it must run as root"
    command -v mmdebstrap >/dev/null || fail "it needs mmdebstrap: apt install mmdebstrap"
    make_root_and_enter "$2"
  fi
}
