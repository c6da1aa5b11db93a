from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SiteConfig(AppConfig):
    name = "competition.site"

    def ready(self) -> None:
        from competition.site.celery import make_app
        from competition.site.signals import connect_apps

        make_app().set_default()
        autodiscover_modules("tasks")
        connect_apps()
