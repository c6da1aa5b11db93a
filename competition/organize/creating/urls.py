from django.urls import path

from competition.organize.creating import views

urlpatterns = [
    path("courses/<slug:slug>/new/", views.new, name="new_competition"),
    path("courses/<slug:slug>/new/<int:pk>/", views.define, name="define_competition"),
    path("c/<slug:slug>/manage/edit/", views.edit, name="edit_competition"),
    path("c/<slug:slug>/manage/preview/", views.preview, name="preview_competition"),
    path("c/<slug:slug>/manage/competition.toml", views.export, name="export_definition"),
]
