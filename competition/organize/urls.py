from django.urls import URLPattern, URLResolver, include, path

from competition.organize.creating import views as creating
from competition.organize.records import views as records
from competition.organize.running import attachment_views, benchmark_views, outcome_views, views
from competition.organize.running.upload_views import all_uploads, review
from competition.refits.models import Refit
from competition.submissions.models import Submission

managing = [
    path("", views.dashboard, name="dashboard"),
    path("edit/", creating.edit, name="edit_competition"),
    path("preview/", creating.preview, name="preview_competition"),
    path("competition.toml", creating.export, name="export_definition"),
    path("state/", views.change_state, name="change_state"),
    path("extension/", views.extension, name="extension"),
    path("submissions/", all_uploads, {"kind": Submission}, name="all_submissions"),
    path("submissions/<int:pk>/", review, {"kind": Submission}, name="review_submission"),
    path("refits/", all_uploads, {"kind": Refit}, name="all_refits"),
    path("refits/<int:pk>/", review, {"kind": Refit}, name="review_refit"),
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
