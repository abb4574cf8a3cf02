"""
The master's side of a browser's login, as OKD 3.11 has it: /oauth/authorize sends a stranger to the form at /login, and a
user with a session back to the client with a code, which the client trades for a token at /oauth/token.
"""
import html
import http.cookies
import json
import secrets
import subprocess
from urllib.parse import parse_qsl, urlencode, urlsplit

sessions, codes, tokens = {}, {}, {}

FORM = """<title>Login</title>%s<form action="/login" method="POST">
<input type="hidden" name="then" value="%s"><input type="hidden" name="csrf" value="%s">
<input name="username"><input name="password" type="password"><button type="submit">Log In</button></form>"""


def accepts(user, password):
    # OKD reads these kinds of hash, and no $2b$.
    known = any(line.startswith((user + ":$2y$", user + ":$2a$", user + ":$apr1$")) for line in open("htpasswd"))
    return known and subprocess.run(["htpasswd", "-vi", "htpasswd", user], input=password.encode()).returncode == 0


def issue(store, user):
    key = secrets.token_hex()
    store[key] = user
    return key


def cookie(request, name):
    found = http.cookies.SimpleCookie(request.headers["Cookie"] or "").get(name)
    return found and found.value


def set_cookie(name, value):
    return ("Set-Cookie", "%s=%s; Path=/; HttpOnly; Secure" % (name, value))


def authorize(request, query):
    user = sessions.get(cookie(request, "ssn"))
    if not user:
        return 302, [("Location", "/login?" + urlencode({"then": request.path}))], ""
    back = urlencode({"code": issue(codes, user), "state": query["state"]})
    return 302, [("Location", query["redirect_uri"] + "?" + back)], ""


def show_form(query):
    csrf = secrets.token_hex()
    problem = "<p>Invalid login or password.</p>" if "reason" in query else ""
    return 200, [("Content-Type", "text/html"), set_cookie("csrf", csrf)], FORM % (problem, html.escape(query["then"]), csrf)


def take_form(request, form):
    if form["csrf"] != cookie(request, "csrf") or not accepts(form["username"], form["password"]):
        return 302, [("Location", "/login?" + urlencode({"reason": "access_denied", "then": form["then"]}))], ""
    return 302, [("Location", form["then"]), set_cookie("ssn", issue(sessions, form["username"]))], ""


def trade(form):
    user = codes.pop(form["code"], None)
    return (200, [], json.dumps({"access_token": issue(tokens, user)})) if user else (400, [], "")


def respond(request, body):
    """Gives the status, the headers and the text, or None for a request that is no part of a browser's login."""
    url = urlsplit(request.path)
    query = dict(parse_qsl(url.query))
    if url.path == "/oauth/authorize" and query.get("client_id") == "openshift-console":
        return authorize(request, query)
    if url.path == "/login":
        return take_form(request, dict(parse_qsl(body.decode()))) if request.command == "POST" else show_form(query)
    if url.path == "/oauth/token":
        return trade(dict(parse_qsl(body.decode())))
    if url.path == "/apis/user.openshift.io/v1/users/~":
        user = tokens.get((request.headers["Authorization"] or "").removeprefix("Bearer "))
        return (200, [], json.dumps({"metadata": {"name": user}})) if user else (401, [], "")
    if url.path == "/console":
        return 301, [("Location", "/console/")], ""
    return None
