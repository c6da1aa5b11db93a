"""A small OpenID provider on loopback, which checks the client's secret, address and PKCE."""

import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "holdout", "the client's secret"


class Provider(ThreadingHTTPServer):
    """It signs in whoever `claims` describes, or refuses if that is None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.claims, self.audience, self.asked, self.down = None, CLIENT_ID, {}, False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if provider.down:
            self.answer({}, 503)
        elif address.path == "/.well-known/openid-configuration":
            ends = {
                f"{e}_endpoint": f"{provider.url}/{e}"
                for e in ("authorization", "token", "userinfo")
            }
            self.answer({"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **ends})
        elif address.path == "/authorization":
            code = secrets.token_hex()
            provider.asked[code] = query
            result = {"code": code} if provider.claims else {"error": "access_denied"}
            back = f"{query['redirect_uri']}?{urlencode({**result, 'state': query['state']})}"
            self.answer({}, 302, Location=back)
        else:
            self.answer({"sub": provider.claims["sub"]})  # so that names are in the ID token alone

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if "client_secret" not in form:
            return self.answer({"error": "invalid_client"}, 401)
        asked = provider.asked.pop(form["code"])
        challenge = jwt.utils.base64url_encode(
            hashlib.sha256(form["code_verifier"].encode()).digest()
        )
        given = (form["client_secret"], form["redirect_uri"], challenge.decode())
        if given != (CLIENT_SECRET, asked["redirect_uri"], asked["code_challenge"]):
            return self.answer({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": provider.url, "aud": provider.audience, "iat": now, "exp": now + 60}
        id_token = jwt.encode(claims | provider.claims, provider.key, "RS256")
        return self.answer({"access_token": "a", "token_type": "Bearer", "id_token": id_token})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
