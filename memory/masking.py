"""Masking what is about to be stored. Some fields name a thing, and two things must not come to share a name."""

from typing import Any

from django.utils.crypto import salted_hmac

from language.masking.masks import Masked, each_text, mask

NAMES = frozenset({"source", "speaker", "external_id", "name", "path", "folder"})
# A caller finds these again by their exact value.
EXACT = frozenset({"end_user", "session_id", "key"})


class Masker:
    """Masks the fields of one thing that was sent, and keeps count."""

    def __init__(self) -> None:
        self.count = 0

    def field(self, name: str, value: Any) -> Any:
        return value if name in EXACT else each_text(value, lambda text: self._counted(mask_field(name, text)))

    def _counted(self, masked: Masked) -> str:
        self.count += len(masked.secrets)
        return masked.text


def mask_field(name: str, text: str) -> Masked:
    return mask(text, _tag if name in NAMES else None)


def _tag(secret: str) -> str:
    """Keyed, so that it confirms nobody's guess at a password."""
    return salted_hmac(__name__, secret, algorithm="sha256").hexdigest()[:8]
