from django.apps import AppConfig


class OrganizeConfig(AppConfig):
    name = "competition.organize"

    def ready(self) -> None:
        from competition.organize.housekeeping.files import discard_files_with_their_rows

        discard_files_with_their_rows()
