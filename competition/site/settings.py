"""Every setting. What an installation may change comes from HOLDOUT_* in the environment."""

import os
import secrets
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.files import locks

env = environ.Env()
env.prefix = "HOLDOUT_"

DATA_DIR = Path(env.str("DATA_DIR", "") or "holdout-data").resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
ADDRESS_FILE = DATA_DIR / "address"  # where `serve` listens, for commands that print links
PUBLIC_URL = env.str("URL", "").rstrip("/")
BROKER_URL = env.str("BROKER_URL", "")
JOB_SECONDS = 20 * 60
# Each kind of job: its queue, and a function that takes the Job and is safe to run twice.
JOBS = {
    "prepare": ("slow", "competition.definition.preparing.prepare"),
    "check_leaks": ("slow", "competition.definition.handouts.check_leaks"),
    "check_attachment": ("slow", "competition.definition.attachments.checking.check_attachment"),
    "read_table": ("slow", "competition.organize.creating.uploads.read_uploaded_table"),
    "rescore": ("slow", "competition.organize.running.rescoring.rescore"),
    "delete": ("slow", "competition.organize.running.deleting.delete_competition"),
    "wipe": ("slow", "competition.organize.records.erasure.wipe"),
    "debrief_class": ("debrief", "competition.debrief.tasks.review_class"),
    "debrief_methods": ("debrief", "competition.debrief.tasks.review_methods"),
    "debrief_pair": ("debrief", "competition.debrief.tasks.compare_pair"),
    "debrief_references": ("debrief", "competition.debrief.tasks.resplit_references"),
    "debrief_references_ahead": ("resplits", "competition.debrief.tasks.resplit_ahead"),
    "refit_references": ("references", "competition.refits.references.refit_references"),
}
SPOOL_BYTES = int(env.str("SPOOL_MB", "") or 4000) * 10**6  # of requests, in each web process


def _kept_secret() -> str:
    with open(DATA_DIR / "secret", "a+", opener=partial(os.open, mode=0o600)) as kept:
        locks.lock(kept, locks.LOCK_EX)  # of processes that start together, the first wins
        if not kept.seek(0, os.SEEK_END):
            kept.write(secrets.token_urlsafe(50))
        kept.seek(0)
        return kept.read()


SECRET_KEY = env.str("SECRET_KEY", "") or _kept_secret()
DEBUG = False
ROOT_URLCONF = "competition.site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "competition.site.formats"

INSTALLED_APPS = [
    "competition.site",
    "competition.organize",
    "competition.debrief",
    "competition.leaderboard",
    "competition.refits",
    "competition.submissions",
    "competition.definition",
    "competition.courses",
    "competition.core",
    "allauth",
    "allauth.account",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "competition.core.middleware.TimeZoneMiddleware",
    "competition.core.middleware.ForwardedAddressMiddleware",
    "competition.core.middleware.HtmxCacheMiddleware",
    "competition.core.middleware.ApiErrorMiddleware",
    "competition.core.middleware.RefusalMiddleware",
    "ninja.compatibility.files.fix_request_files_middleware",  # for a PUT with a file
    "django.middleware.common.CommonMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "competition.core.templatetags.holdout",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# The database

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "holdout.sqlite3",
}
if _database_url := env.str("DATABASE_URL", ""):
    _database = env.db_url_config(_database_url)
if "sqlite" in _database["ENGINE"]:
    _database["ENGINE"] = "competition.core.sqlite"
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # fullfsync is for macOS. The limit lets the log shrink again after a burst.
        "init_command": "PRAGMA fullfsync=ON; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA journal_size_limit=4194304",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
# Counts of wrong guesses, which every web process must share.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "core_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Files

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "competition.core.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("S3_BUCKET", ""):
    from botocore.config import Config  # from the `s3` extra

    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("S3_ENDPOINT", "") or None,
            "access_key": env.str("S3_ACCESS_KEY", "") or None,
            "secret_key": env.str("S3_SECRET_KEY", "") or None,
            "region_name": env.str("S3_REGION", "") or None,
            "max_memory_size": 2**25,
            # Many stores other than Amazon's refuse the checksums that boto3 adds by default.
            "client_config": Config(
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        },
    }
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 45_000  # the form has several for each column of a table

# Addresses and HTTPS

_public = urlsplit(PUBLIC_URL)
_https = _public.scheme == "https"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
else:
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # browsers log an error for it over plain HTTP
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Sign-in

AUTH_USER_MODEL = "courses.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 200 * 86_400  # a term: many students never set a password
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword")
]
ACCOUNT_ADAPTER = "competition.courses.sign_in.AccountAdapter"
ACCOUNT_FORMS = {"login": "competition.courses.sign_in.SignInForm"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
# Per user name. allauth's limits per address would shut out a lecture hall: courses.rate_limits.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "10/10m/key"}

OIDC_ISSUER = env.str("OIDC_ISSUER", "").rstrip("/")
OIDC_NAME = env.str("OIDC_NAME", "") or "your campus account"
if OIDC_ISSUER:
    INSTALLED_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    SOCIALACCOUNT_ADAPTER = "competition.courses.campus.CampusAdapter"
    _campus = {
        "provider_id": "campus",
        "name": OIDC_NAME,
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": env.str("OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": OIDC_ISSUER,
            "scope": ["openid", "profile"],
            "oauth_pkce_enabled": True,
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_campus]}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "competition.site.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
