"""In 0.1.0 what an end user said was shared. It becomes private, also in doubt: `share` is the way back."""

from collections import defaultdict

from django.contrib.auth.models import User

from memory.access.credentials import owner
from memory.access.end_users import speak_for
from memory.actions.draft import revision
from memory.actions.owning import hand_over
from memory.limits import SPEAKER_CHARACTERS
from memory.models import Dataset, Document, Role
from memory.models.walks import in_chunks
from sessions_app.models import Answer
from sessions_app.stating import CHAT_SOURCE

ACTOR = "upgrade"

Who = tuple[int, str]
"""The id of a key's user, and an end user's name."""


def make_private(dataset: Dataset) -> None:
    for rows in (dataset.sessions, dataset.guidance):  # One who only asked must be found too.
        for key, name in sorted(set(rows.exclude(end_user="").values_list("user", "end_user"))):
            speak_for(dataset, User.objects.get(pk=key), name)
    said = defaultdict(list)
    for document, who in _speakers(dataset).items():
        said[who].append(document)
    owners: dict[int, int | None] = {}
    for (key, name), documents in said.items():
        end_user = speak_for(dataset, User.objects.get(pk=key), name)
        owners |= dict.fromkeys(documents, end_user.pk)
        for chunk in in_chunks(documents):
            Document.objects.filter(pk__in=chunk).update(sent_for=end_user)
    if owners:
        with revision(dataset, "make_private", ACTOR) as draft:
            hand_over(draft, owners)


def _speakers(dataset: Dataset) -> dict[int, Who]:
    """By document, the end user who said it."""
    spoken = dataset.documents.filter(erased=False, file=None).exclude(speaker="").select_related("job", "sender")
    documents = [each for each in spoken.defer("text").order_by("pk") if each.speaker != each.job.actor]
    turns = Answer.objects.filter(session__dataset=dataset).exclude(document=None)
    linked = {
        pk: (user, name) for pk, user, name in turns.values_list("document", "session__user", "session__end_user")
    }
    found: dict[int, Who] = {}
    for document in (each for each in documents if each.pk in linked or each.source == CHAT_SOURCE):
        who = linked.get(document.pk) or _sender_of(document)
        if who[1]:
            found[document.pk] = who
    # An assistant may also have sent its end user's words to `remember`, with their name as the speaker.
    known = {*found.values(), *dataset.sessions.values_list("user", "end_user")}
    known |= set(dataset.guidance.values_list("user", "end_user"))
    alike = {(user, name.strip().casefold()): (user, name) for user, name in sorted(known) if name}
    for document in (each for each in documents if each.pk not in linked and each.pk not in found):
        user, name = _sender_of(document)
        if name and (meant := (user, name) if (user, name) in known else alike.get((user, name.casefold()))):
            found[document.pk] = meant
    return found


def _sender_of(document: Document) -> Who:
    """Taking its speaker for an end user. The name is empty where the speaker is the signed-in sender."""
    if sender := document.sender:
        return sender.pk, "" if document.speaker == sender.get_full_name() else document.speaker
    # An export leaves out other people's users. Their end users go to an admin, and stay apart from the admin's own.
    admin = document.dataset.memberships.filter(role=Role.ADMIN).order_by("pk").first()
    return (admin.user_id if admin else owner().pk), f"{document.speaker} ({document.job.actor})"[-SPEAKER_CHARACTERS:]
