"""Secrets that people carry: tokens, the keys in links, and join codes."""

import hashlib
import secrets
import unicodedata

# Nothing that reads as something else from the back of a hall, and no vowels to spell words with.
CODE_ALPHABET = "34679CDFGHJKMNPQRTVWXY"
CODE_LENGTH = 8


def new_secret() -> str:
    return secrets.token_hex(20)  # hex: no mail program or shell takes part of it for punctuation


def hash_secret(secret: str) -> str:
    """What is stored in a secret's place. Random secrets need neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_join_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def code_in(typed: str) -> str:
    """The join code in what someone typed or pasted: any case or spacing, or the whole link."""
    last_part = unicodedata.normalize("NFKC", typed[-200:]).strip().rstrip("/").rpartition("/")[2]
    return "".join(filter(str.isalnum, last_part)).upper()
