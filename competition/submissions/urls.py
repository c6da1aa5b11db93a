from django.urls import path

from competition.submissions import team_views, views
from competition.submissions.hand_ins import views as hand_ins
from competition.submissions.starters import views as starters

urlpatterns = [
    path("c/<slug:slug>/files/<str:name>", views.file, name="file"),
    path("c/<slug:slug>/starters/", starters.starters, name="starters"),
    path("c/<slug:slug>/starters/python.ipynb", starters.notebook, name="starter_notebook"),
    path("c/<slug:slug>/starters/r.qmd", starters.document, name="starter_document"),
    path("c/<slug:slug>/submit/", views.submit, name="submit"),
    path("c/<slug:slug>/submissions/<int:pk>/file", views.submitted_file, name="submitted_file"),
    path("c/<slug:slug>/submissions/<int:pk>/select/", views.select, name="select"),
    path("c/<slug:slug>/hand-ins/", hand_ins.page, name="hand_in"),
    path("c/<slug:slug>/hand-ins/<int:pk>/file", hand_ins.file, name="hand_in_file"),
    path("c/<slug:slug>/hand-ins.zip", hand_ins.all_files, name="hand_ins_zip"),
    path("c/<slug:slug>/team/", team_views.team, name="team"),
    path("c/<slug:slug>/team/join/<slug:code>/", team_views.invitation, name="invitation"),
]
