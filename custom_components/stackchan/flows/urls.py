"""Web addresses as people type them."""

from yarl import URL


def parse_url(text: str, default_port: int | None = None) -> URL:
    """Return an HTTP address, or raise ValueError. A bare host means plain HTTP."""
    text = text.strip()
    bare = "://" not in text
    url = URL(f"http://{text}" if bare else text)
    if url.scheme not in {"http", "https"} or not url.host or " " in text:
        raise ValueError("not an HTTP address")
    if url.user or url.query or url.fragment:
        raise ValueError("more than an address")
    return url.with_port(default_port) if bare and url.explicit_port is None else url
