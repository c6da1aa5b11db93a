from django.urls import URLPattern, URLResolver, include, path

from competition.organize.creating import views as creating
from competition.organize.records import views as records
from competition.organize.running import (
    attachment_views,
    benchmark_views,
    outcome_views,
    upload_views,
    views,
)

managing = [
    path("", views.dashboard, name="dashboard"),
    path("edit/", creating.edit, name="edit_competition"),
    path("preview/", creating.preview, name="preview_competition"),
    path("competition.toml", creating.export, name="export_definition"),
    path("state/", views.change_state, name="change_state"),
    path("extension/", views.extension, name="extension"),
    path("submissions/", upload_views.all_submissions, name="all_submissions"),
    path("submissions/<int:pk>/", upload_views.review_submission, name="review_submission"),
    path("refits/", upload_views.all_refits, name="all_refits"),
    path("refits/<int:pk>/", upload_views.review_refit, name="review_refit"),
    path("attachments/", attachment_views.page, name="attachments"),
    path("benchmarks/", benchmark_views.page, name="benchmarks"),
    path("outcomes/", outcome_views.page, name="outcomes"),
    path("rescore/", views.rescore, name="rescore"),
    path("audit/", views.audit_trail, name="audit_trail"),
    path("clone/", views.clone, name="clone_competition"),
    path("delete/", views.delete, name="delete_competition"),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("c/<slug:slug>/manage/", include(managing)),
    path("courses/<slug:slug>/new/", creating.new, name="new_competition"),
    path("courses/<slug:slug>/new/<int:pk>/", creating.define, name="define_competition"),
    path("courses/<slug:slug>/export/", records.export_course, name="export_course"),
    path("courses/<slug:slug>/erase/<int:pk>/", records.erase_student, name="erase_student"),
    path("status/", records.status, name="status"),
]
