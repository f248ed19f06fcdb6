"""Robots' tokens. Only a hash of an active one is kept, so none can be repeated."""

import hashlib
import hmac
import secrets

NONCE_BYTES = 16
SIGNATURE_LENGTH = 32


def new_secret() -> str:
    """Return a secret that is safe in a URL and in a header."""
    return secrets.token_hex(NONCE_BYTES)


def hash_token(token: str) -> str:
    """Return the form in which a token is stored."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def same_secret(offered: str, expected: str) -> bool:
    """Compare in constant time, whatever characters were offered."""
    return hmac.compare_digest(hash_token(offered), hash_token(expected))


def provisional_token(key: str, mac: str, nonce: str) -> str:
    """Return a token that we can recognise later without remembering it."""
    message = f"{mac} {nonce}".encode(errors="replace")
    signature = hmac.new(key.encode(), message, hashlib.sha256).hexdigest()
    return f"{nonce}.{signature[:SIGNATURE_LENGTH]}"


def is_provisional(key: str, mac: str, token: str) -> bool:
    """Whether we gave this token to this robot under the current key."""
    return same_secret(token, provisional_token(key, mac, token.partition(".")[0]))
