"""The stated limits on input. docs/settings.md repeats them."""

MAX_TEXT_CHARACTERS = 1_000_000
MAX_DOCUMENTS_PER_CALL = 1_000
MAX_QUERY_CHARACTERS = 4_000
SOURCE_CHARACTERS = 500
SPEAKER_CHARACTERS = 200
PATH_CHARACTERS = 790

SIGN_IN_SECONDS = 15 * 60
SIGN_IN_FAILURES = 10  # For one name from one address.
SIGN_IN_FAILURES_IN_ALL = 100  # For one name, or from one address.
