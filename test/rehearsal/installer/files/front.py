"""
Port 8443: OKD's login endpoint, the pages that hosted.py has left, and for all else the real API server, called as the
client's own user. It records every request in requests.jsonl, with no credentials, but for a browser's login (oauth.py).
"""
import base64
import http.client
import http.server
import json
import os
import ssl

import oauth


class Front(http.server.BaseHTTPRequestHandler):
    def answer(self, status, *headers):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()

    def log_in(self):
        user, _, password = base64.b64decode(self.headers["Authorization"].split()[1]).decode().partition(":")
        if not (oauth.accepts(user, password) and self.headers["X-CSRF-Token"]):
            return self.answer(401)
        token = oauth.issue(oauth.tokens, user)
        self.answer(302, ("Location", "/oauth/token/implicit#access_token=%s&token_type=Bearer" % token))

    def record(self, body):
        request = {"method": self.command, "url": self.path, "body": body.decode(errors="replace")}
        headers = {"contentType": self.headers["Content-Type"] or "", "client": self.headers["User-Agent"] or ""}
        with open("requests.jsonl", "a") as file:
            file.write(json.dumps({**request, **headers}) + "\n")

    def forward(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if login := oauth.respond(self, body):
            status, headers, text = login
            self.answer(status, *headers)
            return self.wfile.write(text.encode())
        self.record(body)
        page = "pages" + self.path + ("index" if self.path.endswith("/") else "")
        if ".." not in page and os.path.isfile(page):
            self.answer(200)
            with open(page, "rb") as file:
                return self.wfile.write(file.read())
        if self.path.startswith("/oauth/authorize?client_id=openshift-challenging-client"):
            return self.log_in()
        subject = dict(part[0] for part in (self.connection.getpeercert() or {}).get("subject", []))
        headers = {key: self.headers[key] for key in ("Accept", "Content-Type") if self.headers[key]}
        headers["Authorization"] = "Bearer stand-in"
        token = (self.headers["Authorization"] or "").removeprefix("Bearer ")
        headers["Impersonate-User"] = oauth.tokens.get(token) or subject.get("commonName", "system:anonymous")
        if "organizationName" in subject:
            headers["Impersonate-Group"] = subject["organizationName"]
        api = http.client.HTTPSConnection("127.0.0.1", 6443, context=ssl._create_unverified_context())
        api.request(self.command, "/readyz" if self.path == "/healthz/ready" else self.path, body, headers)
        response = api.getresponse()
        self.answer(response.status, *[pair for pair in response.getheaders() if pair[0].startswith("Content-")])
        while chunk := response.read1(65536):
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward


context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="ca.crt")
context.verify_mode = ssl.CERT_OPTIONAL
context.load_cert_chain("server.crt", "server.key")
server = http.server.ThreadingHTTPServer(("", 8443), Front)
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()
