import hashlib

from django.http import HttpRequest
from ninja import Router
from ninja.security import HttpBearer

from competition.courses.models import User

router = Router()


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = User.objects.filter(
            tokens__digest=hashlib.sha256(token.encode()).hexdigest()
        ).first()
        if user:
            request.user = user
        return user
