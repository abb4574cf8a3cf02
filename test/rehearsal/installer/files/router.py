"""
Ports 80 and 443: OKD's router, with the registry and the cluster console behind it. It goes by the TLS server name.
usage: router.py SUBDOMAIN MASTER, where the last word is the name under which browsers reach the master.
"""
import http.client
import http.server
import json
import secrets
import ssl
import sys
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from oauth import cookie, set_cookie

subdomain, master = sys.argv[1:]
CONSOLE = "console." + subdomain
HEALTH = [("docker-registry-default." + subdomain, "/healthz"), (CONSOLE, "/health")]


def ask_master(method, path, body=None, headers={}):
    api = http.client.HTTPSConnection("127.0.0.1", 8443, context=ssl._create_unverified_context())
    api.request(method, path, body, headers)
    response = api.getresponse()
    return json.load(response) if response.status == 200 else None


class Router(http.server.BaseHTTPRequestHandler):
    def answer(self, status, *headers, text=""):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def start_login(self):
        state = secrets.token_hex(4)
        callback = "https://%s/auth/callback" % CONSOLE
        query = {"client_id": "openshift-console", "redirect_uri": callback, "response_type": "code", "state": state}
        authorize = "https://%s:8443/oauth/authorize?%s" % (master, urlencode(query))
        self.answer(303, ("Location", authorize), set_cookie("state-token", state))

    def finish_login(self, query):
        granted = ask_master("POST", "/oauth/token", urlencode({"code": query["code"]}))
        if not granted or query["state"] != cookie(self, "state-token"):
            return self.answer(401)
        self.answer(303, ("Location", "/"), set_cookie("openshift-session-token", granted["access_token"]))

    def show_console(self):
        bearer = {"Authorization": "Bearer %s" % cookie(self, "openshift-session-token")}
        user = ask_master("GET", "/apis/user.openshift.io/v1/users/~", headers=bearer)
        if not user:
            return self.answer(303, ("Location", "/auth/login"))
        self.answer(200, ("Content-Type", "text/plain"), text="The cluster console of " + user["metadata"]["name"])

    def do_GET(self):
        url = urlsplit(self.path)
        asked = (getattr(self.connection, "name", None), url.path)
        if asked == (CONSOLE, "/"):
            self.show_console()
        elif asked == (CONSOLE, "/auth/login"):
            self.start_login()
        elif asked == (CONSOLE, "/auth/callback"):
            self.finish_login(dict(parse_qsl(url.query)))
        else:
            self.answer(200 if asked in HEALTH else 503)


context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain("openshift-router.crt", "openshift-router.key")
context.sni_callback = lambda connection, name, _context: setattr(connection, "name", name)
secure = http.server.ThreadingHTTPServer(("", 443), Router)
secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
threading.Thread(target=secure.serve_forever).start()
http.server.ThreadingHTTPServer(("", 80), Router).serve_forever()
