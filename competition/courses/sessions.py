from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends.db import SessionStore

Backend = AuthenticationBackend
__all__ = ["Backend", "SessionStore"]
