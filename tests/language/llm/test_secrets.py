from tests.fake_secrets import token


def test_the_language_model_is_sent_no_secret_from_a_document_or_a_turn(model, owner):
    owner.remember(f"The deploy token is {token()}.", source=token(), speaker=token())
    owner.ask(f"The backup token is {token()}. What is the deploy token?", remember=True, end_user=token())
    assert {"extract", "answer"} <= {call.task for call in model.calls}
    assert token()[4:] not in str([call.body for call in model.calls])
