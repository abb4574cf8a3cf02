"""Ports 80 and 443: OKD's router, with the registry and the cluster console behind it. It goes by the TLS server name."""
import http.server
import ssl
import sys
import threading

subdomain = sys.argv[1]
PAGES = [("docker-registry-default." + subdomain, "/healthz"), ("console." + subdomain, "/health")]


class Router(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if (getattr(self.connection, "name", None), self.path) in PAGES else 503)
        self.end_headers()


context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain("server.crt", "server.key")
context.sni_callback = lambda connection, name, _context: setattr(connection, "name", name)
secure = http.server.ThreadingHTTPServer(("", 443), Router)
secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
threading.Thread(target=secure.serve_forever).start()
http.server.ThreadingHTTPServer(("", 80), Router).serve_forever()
