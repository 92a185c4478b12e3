from django.apps import AppConfig


class FeedbackConfig(AppConfig):
    name = "feedback"

    def ready(self) -> None:
        from feedback.ratings import withdraw_ratings_in
        from sessions_app.sessions import deleting

        deleting.connect(withdraw_ratings_in)
